//! What the lessons share: a file of kernels on a simulator.

use gpu_common::{
    Argument, Card, Counters, Device, Module, Platform, Result, Shape, Simulation, Source,
};

pub(crate) const WARP_SIZE: usize = Card::WARP_SIZE as usize;

/// The embedded `kernels/lab/<name>`.
macro_rules! kernels {
    ($name:literal) => {
        gpu_common::Source::from_text(
            concat!("kernels/lab/", $name),
            include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/../../kernels/lab/",
                $name
            )),
        )
    };
}
pub(crate) use kernels;

/// A fresh simulator, with one file's kernels loaded.
pub(crate) struct Apparatus {
    pub(crate) device: Device,
    module: Module,
}

impl Apparatus {
    pub(crate) fn new(platform: Platform, source: &Source, simulation: Simulation) -> Result<Self> {
        let device = platform.simulator(simulation);
        let module = device.load(source)?;
        Ok(Self { device, module })
    }

    /// Launches a kernel, and gives what was counted of that launch alone.
    pub(crate) fn launch(
        &self,
        kernel: &str,
        shape: Shape,
        arguments: &[&dyn Argument],
    ) -> Result<Counters> {
        self.module.launcher().launch(kernel, shape, arguments)?;
        let profiles = self.device.take_profiles();
        Ok(profiles.iter().map(|profile| profile.total).sum())
    }

    /// Launches one of the kernels of `addition.cu`, and says too whether the sums were right.
    pub(crate) fn add_vectors(&self, kernel: &str, n: u32, block: u32) -> Result<(Counters, bool)> {
        let a = self.device.upload("a", &ramp(n, 1.0))?;
        let b = self.device.upload("b", &ramp(n, 2.0))?;
        let c = self.device.buffer::<f32>("c", a.len())?;
        let counters = self.launch(kernel, Shape::cover(a.len(), block), &[&*a, &*b, &*c, &n])?;
        Ok((counters, self.device.read(*c)? == ramp(n, 3.0)))
    }
}

/// `0, step, 2 * step` and so on. At the lessons' sizes these, and their sums, are exact.
pub(crate) fn ramp(len: u32, step: f32) -> Vec<f32> {
    (0..len).map(|i| i as f32 * step).collect()
}
