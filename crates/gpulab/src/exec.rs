//! `gpulab exec`: any command, with our nvcc and libcudart in its reach.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{self, ExitCode};

use anyhow::Result;
use clap::Args;
use exercise::cli::DeviceChoice;
use gpu_common::CompilerChoice;

use crate::programs::Programs;
use crate::run::count;

#[derive(Args)]
#[command(after_help = "Example:\n  gpulab exec -- sh -c 'make && ./saxpy'")]
pub(crate) struct Command {
    /// Where the kernels run: on the simulator, unless this is gpu
    #[arg(long, value_enum, default_value_t, hide_possible_values = true)]
    device: DeviceChoice,

    /// Run the optimised code, with bounds checks alone
    #[arg(long)]
    no_checks: bool,

    /// The warp instructions after which the simulator gives up on a program [default: no limit]
    #[arg(long, value_name = "N", value_parser = count)]
    budget: Option<u64>,

    /// Write the findings and the counters of all programs as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// make, cmake, a script, a program that was built here, or a shell
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    words: Vec<OsString>,

    #[arg(from_global)]
    compiler: CompilerChoice,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let programs = Programs {
            device: self.device,
            platform: self.compiler.into(),
            no_checks: self.no_checks,
            budget: self.budget,
            report: self.report.as_deref(),
            inside: None,
        };
        programs.run(|toolkit, destination| {
            let mut command = process::Command::new(&self.words[0]);
            command
                .args(&self.words[1..])
                .envs(toolkit.environment(destination)?);
            Ok(command)
        })
    }
}
