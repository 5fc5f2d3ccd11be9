//! `gpulab gradescope`: writes the autograder zip, which holds this very program.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use exercise::cli::Flags;
use gpu_common::atomic;

use crate::autograde::Deadline;
use crate::course_flag::{CourseFlag, unlisted};
use crate::options::hide_flags_of_a_run;
use crate::proof;

#[derive(Args)]
#[command(mut_args(hide_flags_of_a_run))]
pub(crate) struct Command {
    /// The zip to write
    #[arg(default_value = "autograder.zip")]
    file: PathBuf,

    #[command(flatten)]
    deadline: Deadline,

    #[command(flatten)]
    course: CourseFlag,

    #[command(flatten)]
    flags: Flags,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let course = self.course.load(&self.flags)?;
        proof::require_answers(&course.assignments, self.flags.compiler)?;
        let settings = self
            .course
            .file(&self.flags)?
            .map_or(Ok(b"format = 1\n".to_vec()), fs::read)?;

        atomic::write(
            &self.file,
            &classroom::gradescope::autograder_zip(&course, &settings, self.deadline.seconds)?,
        )?;
        crate::glibc::warn_of(&std::env::current_exe()?)?;
        if let Some(note) = unlisted(&course) {
            self.flags.say(note);
        }
        self.flags.say(format_args!(
            "Wrote {}. Upload it under Configure Autograder.",
            self.file.display()
        ));
        Ok(ExitCode::SUCCESS)
    }
}
