//! `gpulab starters DIR`: for maintainers, after a change to a reference. It overwrites.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use crate::{course, prebuild};

#[derive(Args)]
pub(crate) struct Command {
    /// The `kernels` folder to write into. Any work in its files is lost
    folder: PathBuf,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        for assignment in course::with_own(&self.folder)?.all_on_offer() {
            let info = assignment.exercise.info();
            let (file, starter) = (
                info.student_file(&self.folder),
                assignment.exercise.starter()?,
            );
            prebuild::write(&file, starter.as_bytes())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
