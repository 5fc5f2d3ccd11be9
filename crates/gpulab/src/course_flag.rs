//! The `--course` flag: finds an instructor's `course.toml`, and reads it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use exercise::cli::Flags;
use gpu_common::text;
use grader::{Assignment, Course, CourseError};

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

    /// The course's own problems are those beside its settings. So with the flag, none can come
    /// from the folder that `--kernels` names, which may be a submission.
    pub(crate) fn load(&self, flags: &Flags) -> Result<Course> {
        let kernels = flags.kernels_folder()?;
        match self.course {
            Some(_) => self.load_if_named(),
            None => beside(&kernels),
        }
    }

    /// For work that is in no `kernels` folder.
    pub(crate) fn load_if_named(&self) -> Result<Course> {
        match &self.course {
            Some(file) => read(course::with_own(&file.with_file_name("kernels"))?, file),
            None => Ok(course::usual()),
        }
    }
}

/// The course that a `kernels` folder belongs to.
pub(crate) fn beside(kernels: &Path) -> Result<Course> {
    let usual = course::with_own(kernels)?;
    match file_beside(kernels) {
        Some(file) => read(usual, &file),
        None => Ok(usual),
    }
}

/// What to tell an instructor of the own problems that official marks leave out.
pub(crate) fn unlisted(course: &Course) -> Option<String> {
    let own = course
        .electives
        .iter()
        .filter(|it| it.exercise.own_files().is_some());
    let names: Vec<&str> = own.map(Assignment::name).collect();
    (!names.is_empty()).then(|| {
        format!(
            "Note: the course does not list {}, so official marks leave that out. \
             To count it, give it a [[problem]] in course.toml.",
            names.join(", ")
        )
    })
}

fn file_beside(kernels: &Path) -> Option<PathBuf> {
    Some(kernels.with_file_name("course.toml")).filter(|file| file.exists())
}

fn read(usual: Course, file: &Path) -> Result<Course> {
    let toml = text::read(file, MAX_FILE_BYTES)
        .with_context(|| format!("cannot read {}", file.display()))?;
    // Text that is copied from a web page has spaces that TOML does not know, and nobody can see.
    let toml = toml.replace('\u{a0}', " ");
    usual
        .changed_by(&toml)
        .map_err(|CourseError { line, message }| anyhow!("{}:{line}: {message}", file.display()))
}
