//! `gpulab glibc`: warns of programs that are about to be shipped, and would not start on an old Linux.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;

#[derive(Args)]
pub(crate) struct Command {
    programs: Vec<PathBuf>,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        for program in &self.programs {
            warn_of(program)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub(crate) fn warn_of(program: &Path) -> Result<()> {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let read = || classroom::gradescope::glibc_warning(&name, &fs::read(program)?);
    if let Some(warning) = read().with_context(|| format!("cannot read {}", program.display()))? {
        anstream::eprintln!("{warning}");
    }
    Ok(())
}
