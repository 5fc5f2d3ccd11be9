//! `gpulab gradescope`: writes the autograder zip, which holds this very program.

pub(crate) mod autograde;

use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Result, ensure};
use clap::Args;
use exercise::cli::Flags;
use gpu_common::atomic;
use zip::write::SimpleFileOptions;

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
        ensure!(
            (env::consts::OS, env::consts::ARCH) == ("linux", "x86_64"),
            "Gradescope runs Linux on x86-64, so make the zip on such a machine"
        );
        // A mistake is better found now than by the first student.
        self.course.load(&self.flags)?;
        let course = self
            .course
            .file(&self.flags)?
            .map_or(Ok(b"format = 1\n".to_vec()), fs::read)?;

        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, mode, contents) in [
            ("setup.sh", 0o755, &include_bytes!("setup.sh")[..]),
            ("run_autograder", 0o755, include_bytes!("run_autograder")),
            ("gpulab", 0o755, &fs::read(env::current_exe()?)?),
            ("course.toml", 0o644, &course),
        ] {
            zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
            zip.write_all(contents)?;
        }
        atomic::write(&self.file, zip.finish()?.get_ref())?;
        self.flags.say(format_args!(
            "Wrote {}. Upload it under Configure Autograder.",
            self.file.display()
        ));
        Ok(ExitCode::SUCCESS)
    }
}
