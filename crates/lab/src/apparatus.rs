//! What the lessons share: a file of kernels on a simulator.

use gpu_common::trace::{Answer, Question, ThreadName};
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

    /// Traces the first warp of the launch that `launch` makes, for a page.
    pub(crate) fn trace<T>(
        platform: Platform,
        source: &Source,
        launch: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<Answer> {
        let question = Question {
            thread: Some(ThreadName::default()),
            draws: true,
            ..Question::default()
        };
        let device = platform
            .simulator(Simulation::TRACEABLE)
            .expecting(&question);
        let lab = Self {
            module: device.load(source)?,
            device,
        };
        launch(&lab)?;
        lab.device.answer(&question, source, &[])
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

    /// Launches one of the kernels of `weights.cu`, and says too whether the products were right.
    pub(crate) fn weigh(&self, kernel: &str, n: u32, block: u32) -> Result<(Counters, bool)> {
        let a = self.device.upload("a", &ramp(n, 1.0))?;
        let weights = self.device.upload("weights", &vec![2.0_f32; a.len()])?;
        let counters = self.launch(kernel, Shape::cover(a.len(), block), &[&n, &*a, &*weights])?;
        Ok((counters, self.device.read(*a)? == ramp(n, 2.0)))
    }
}

/// `0, step, 2 * step` and so on. At the lessons' sizes these, and their sums, are exact.
pub(crate) fn ramp(len: u32, step: f32) -> Vec<f32> {
    (0..len).map(|i| i as f32 * step).collect()
}
