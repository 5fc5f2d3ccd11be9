//! The `--course` flag: finds an instructor's `course.toml`, and reads it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use exercise::cli::Flags;
use gpu_common::text;
use grader::{Course, CourseError};

use crate::course;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The flag that names an instructor's changes to the course.
#[derive(Args)]
pub(crate) struct CourseFlag {
    /// The course's settings [default: the course.toml beside the kernels folder, if any]
    #[arg(long, value_name = "FILE")]
    pub(crate) course: Option<PathBuf>,
}

impl CourseFlag {
    pub(crate) fn file(&self, flags: &Flags) -> Result<Option<PathBuf>> {
        let kernels = flags.kernels_folder()?;
        Ok(self.course.clone().or_else(|| file_beside(&kernels)))
    }

    pub(crate) fn load(&self, flags: &Flags) -> Result<Course> {
        read(self.file(flags)?)
    }

    /// For work that is in no `kernels` folder.
    pub(crate) fn load_if_named(&self) -> Result<Course> {
        read(self.course.clone())
    }
}

/// The course that a `kernels` folder belongs to.
pub(crate) fn beside(kernels: &Path) -> Result<Course> {
    read(file_beside(kernels))
}

fn file_beside(kernels: &Path) -> Option<PathBuf> {
    Some(kernels.with_file_name("course.toml")).filter(|file| file.exists())
}

fn read(file: Option<PathBuf>) -> Result<Course> {
    let usual = Course::usual(course::all());
    let Some(file) = file else {
        return Ok(usual);
    };
    let toml = text::read(&file, MAX_FILE_BYTES)
        .with_context(|| format!("cannot read {}", file.display()))?;
    usual
        .changed_by(&toml)
        .map_err(|CourseError { line, message }| anyhow!("{}:{line}: {message}", file.display()))
}
