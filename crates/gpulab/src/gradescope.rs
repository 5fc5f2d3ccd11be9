//! `gpulab gradescope`: writes the autograder zip, which holds this very program.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use exercise::cli::Flags;
use gpu_common::atomic;

use crate::course_flag::CourseFlag;

#[derive(Args)]
pub(crate) struct Command {
    /// The zip to write
    #[arg(default_value = "autograder.zip")]
    file: PathBuf,

    #[command(flatten)]
    course: CourseFlag,

    #[command(flatten)]
    flags: Flags,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        // A mistake is better found now than by the first student.
        let native_host = self.course.load(&self.flags)?.native_host;
        let course = self
            .course
            .file(&self.flags)?
            .map_or(Ok(b"format = 1\n".to_vec()), fs::read)?;

        atomic::write(
            &self.file,
            &classroom::gradescope::autograder_zip(&course, native_host)?,
        )?;
        self.flags.say(format_args!(
            "Wrote {}. Upload it under Configure Autograder.",
            self.file.display()
        ));
        Ok(ExitCode::SUCCESS)
    }
}
