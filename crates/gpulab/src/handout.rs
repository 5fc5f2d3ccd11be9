//! `gpulab handout`: writes the students' folder for this course, which needs nothing but gpulab.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use exercise::cli::Flags;
use grader::Assignment;

use crate::course_flag::{CourseFlag, unlisted};
use crate::options::{WITHHELD, hide_flags_of_a_run};
use crate::{init, prebuild, proof};

#[derive(Args)]
#[command(mut_args(hide_flags_of_a_run))]
pub(crate) struct Command {
    /// The folder to write, which must be new or empty
    dir: PathBuf,

    #[command(flatten)]
    course: CourseFlag,

    #[command(flatten)]
    flags: Flags,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let Self { dir, flags, .. } = self;
        // What is there already may be the very sources that a handout withholds.
        ensure!(
            !dir.exists() || fs::read_dir(dir).is_ok_and(|mut it| it.next().is_none()),
            "{} is not an empty folder; name a new one",
            dir.display()
        );
        let course = self.course.load(flags)?;
        let own = prebuild::own_to_hand_out(&course);
        proof::require_answers(&own, flags.compiler)?;
        for (path, text) in prebuild::files(&own, &course, flags.compiler)? {
            prebuild::write(&dir.join("kernels").join(path), text.as_bytes())?;
        }
        if let Some(settings) = self.course.file(flags)? {
            prebuild::write(&dir.join("course.toml"), &fs::read(settings)?)?;
        }
        let (marker, notice) = WITHHELD;
        prebuild::write(&dir.join("kernels").join(marker), notice.as_bytes())?;
        if !own.is_empty() {
            let names: Vec<&str> = own.iter().map(Assignment::name).collect();
            flags.say(format_args!(
                "Compiled {}, and left out any hidden cases.",
                names.join(", ")
            ));
        }
        if let Some(note) = unlisted(&course) {
            flags.say(note);
        }
        init::Command { dir: dir.clone() }.run()
    }
}
