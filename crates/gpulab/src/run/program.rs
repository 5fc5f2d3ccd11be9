//! `gpulab run FILE…` with no kernel named: builds a whole program, and runs its `main`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::Args;
use gpu_common::native::Project;

use crate::programs::Programs;

#[derive(Args)]
#[command(next_help_heading = "For a whole program")]
#[group(conflicts_with_all = ["grid", "block", "shared", "print", "json"])]
pub(super) struct ProgramFlags {
    /// A library to link with
    #[arg(short = 'l', value_name = "LIB")]
    libraries: Vec<String>,

    /// Write the findings and the counters as JSON
    #[arg(long, value_name = "FILE")]
    pub(super) report: Option<PathBuf>,

    /// The program's own arguments
    #[arg(last = true, value_name = "PROGRAM_ARG")]
    program_arguments: Vec<OsString>,
}

impl ProgramFlags {
    pub(super) fn run(&self, project: Project, programs: &Programs) -> Result<ExitCode> {
        let name = Path::new(".").join(project.files[0].with_extension(""));
        let project = Project {
            libraries: self.libraries.clone(),
            ..project
        };
        programs.run(|toolkit, destination| {
            let mut command = Command::new(toolkit.build(&project, destination)?);
            command.args(&self.program_arguments);
            // Programs look for their data from their own name, as if they were built beside their source.
            #[cfg(unix)]
            std::os::unix::process::CommandExt::arg0(&mut command, name);
            Ok(command)
        })
    }
}
