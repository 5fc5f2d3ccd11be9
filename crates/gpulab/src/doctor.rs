//! `gpulab doctor`: what was found on this machine, and whether it works.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use exercise::cli::{Flags, UNUSABLE};
use gpu_common::native::Toolkit;
use gpu_common::{
    Compiler, Device, Headers, Nvrtc, Platform, Shape, Simulation, Source, cache_folder, text,
};

const PROBE: &str = "__global__ void probe(int* data) { data[threadIdx.x] += threadIdx.x; }";

#[derive(Args)]
pub(crate) struct Command {
    /// Install the pinned compiler and NVIDIA's headers into the cache, even if the system has one
    #[arg(long)]
    fetch: bool,

    /// Install the pinned nvcc, which builds whole programs, even if the system has one
    #[arg(long)]
    fetch_nvcc: bool,

    #[command(flatten)]
    flags: Flags,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        if self.fetch {
            Nvrtc::fetch()?;
            Headers::fetch()?;
        }
        if self.fetch_nvcc {
            Toolkit::fetch()?;
        }
        let compiler = self.flags.compiler.find().map(Compiler::to_string);
        let mut items = vec![("compiler", compiler.map_err(Into::into))];
        if items[0].1.is_ok() {
            items.push((
                "simulator",
                probe(&self.flags.platform().simulator(Simulation::CHECKED))
                    .map(|()| "works".to_owned()),
            ));
            items.push(("card", card(self.flags.platform())));
        }
        items.push(("programs", Ok(programs())));
        items.push(("cache", Ok(cache_folder().display().to_string())));
        items.push(("kernels", self.kernels()));

        let is_healthy = items.iter().all(|(_, found)| found.is_ok());
        let mut json = serde_json::json!({ "format": 1, "healthy": is_healthy });
        for (name, found) in items {
            let found = found.unwrap_or_else(|error| format!("PROBLEM: {error}"));
            self.flags.say(format_args!("{name:10} {found}"));
            json[name] = found.into();
        }
        if self.flags.json {
            anstream::println!("{json}");
        }
        Ok(if is_healthy {
            ExitCode::SUCCESS
        } else {
            UNUSABLE.into()
        })
    }

    fn kernels(&self) -> Result<String> {
        Ok(match self.flags.kernels_folder()?.canonicalize() {
            Ok(folder) => folder.display().to_string(),
            Err(_) => "none at or above this folder; name yours with --kernels".to_owned(),
        })
    }
}

/// The assignments need none of this, so its lack is no problem.
fn programs() -> String {
    match Toolkit::installed() {
        Ok(Some(toolkit)) => toolkit.to_string(),
        Ok(None) => "no nvcc yet; it is fetched for the first one, or by --fetch-nvcc".to_owned(),
        Err(reason) => format!("none: {reason}"),
    }
}

/// Having no card is no problem, since there is the simulator. Having one that fails is.
fn card(platform: Platform) -> Result<String> {
    let card = match platform.open_card() {
        Ok(card) => card,
        Err(reason) => return Ok(format!("none: {reason}")),
    };
    probe(&card)?;
    let it = card.properties();
    let (major, minor, memory) = (
        it.capability / 10,
        it.capability % 10,
        text::size(it.memory_bytes),
    );
    Ok(format!(
        "{}, compute capability {major}.{minor}, {} SMs, {memory}; works",
        it.name, it.multiprocessors
    ))
}

/// Compiles and runs a small kernel.
fn probe(device: &Device) -> Result<()> {
    let module = device.load(&Source::from_text("probe.cu", PROBE))?;
    let data = device.upload("data", &[10, 20, 30])?;
    module
        .launcher()
        .launch("probe", Shape::new(1, 3), &[&*data])?;
    let result = device.read(*data)?;
    ensure!(
        result == [10, 21, 32],
        "a test kernel gave {result:?}, and not [10, 21, 32]"
    );
    Ok(())
}
