//! `gpulab occupancy`: how many blocks fit on an SM, and what keeps out the next.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use exercise::cli::DeviceChoice;
use gpu_common::{Card, CompilerChoice, Dim3, Simulation, Source};
use lab::calculator::{Subject, lay_out};

#[derive(Args)]
pub(crate) struct Command {
    /// A file of kernels, which is compiled to find their registers and shared memory
    #[arg(value_name = "FILE.cu")]
    file: Option<PathBuf>,

    /// One of its kernels [default: all]
    kernel: Option<String>,

    /// The shape of a block, such as 256, 16x16 or 8,8,4
    #[arg(long, value_name = "SHAPE", default_value = "256", value_parser = lab::block_shape)]
    block: Dim3,

    /// The registers of each thread, when there is no file
    #[arg(long, value_name = "N", conflicts_with = "file",
          value_parser = clap::value_parser!(u32).range(1..=Card::MAX_THREAD_REGISTERS.into()))]
    registers: Option<u32>,

    /// The shared memory of a block; with a file, what the launch adds to the kernel's own
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared: u32,

    /// lecture, T4, "GTX 1660 Super", A100, "RTX 3060", "RTX 4090" or H100; or several, with commas
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = Subject::named)]
    card: Vec<Subject>,

    /// Without --card: ask about the card that is present, or with none, about every named card
    #[arg(long, value_enum, default_value_t, hide_possible_values = true)]
    device: DeviceChoice,

    /// Print JSON alone on standard output, and all else on standard error
    #[arg(long)]
    json: bool,

    #[arg(from_global)]
    compiler: CompilerChoice,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let source = self.file.as_deref().map(Source::open).transpose()?;
        let (kernel, mut fits) = (self.kernel.as_deref(), Vec::new());
        for subject in self.subjects()? {
            match &source {
                Some(source) => fits.extend(subject.fit_kernels(
                    self.compiler,
                    source,
                    kernel,
                    self.block,
                    self.shared,
                )?),
                None => fits.push(subject.fit(self.block, self.registers, self.shared)),
            }
        }
        crate::lab::show(&lay_out(fits), self.json);
        Ok(ExitCode::SUCCESS)
    }

    fn subjects(&self) -> Result<Vec<Subject>> {
        if !self.card.is_empty() {
            return Ok(self.card.clone());
        }
        let device = self.device.open(self.compiler.into(), Simulation::FAST)?;
        Ok(if device.is_card() {
            vec![Subject::of_device(device.properties())]
        } else {
            Subject::all_cards()
        })
    }
}
