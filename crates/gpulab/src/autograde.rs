//! `gpulab autograde`: what runs inside Gradescope.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use classroom::{Marker, gradescope};
use exercise::cli::Flags;

use crate::course_flag::CourseFlag;

/// The flag that says how long the autograder may take.
#[derive(Args)]
pub(crate) struct Deadline {
    /// Stop after this long with the marks so far, before Gradescope's own limit discards them
    #[arg(long = "deadline", value_name = "SECONDS", default_value_t = 570)]
    pub(crate) seconds: u64,
}

#[derive(Args)]
pub(crate) struct Command {
    /// The folder of one submission
    submission: PathBuf,
    /// The results.json to write
    results: PathBuf,

    #[command(flatten)]
    deadline: Deadline,

    #[command(flatten)]
    course: CourseFlag,

    #[command(flatten)]
    flags: Flags,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let start = Instant::now();
        let course = self.course.load(&self.flags)?;
        let seed = self.flags.choose_seed(course.seed);
        let marker = Marker::new(course, &self.flags, seed)?;
        let limit = Duration::from_secs(self.deadline.seconds);
        gradescope::autograde(marker, &self.submission, &self.results, start, limit)?;
        Ok(ExitCode::SUCCESS)
    }
}
