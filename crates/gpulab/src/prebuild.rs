//! `gpulab prebuild DIR`: the kernels' share of `cargo xtask handout`.
//!
//! Each solution that a grade may time is written compiled: the reference, the textbook and tuned
//! ones, and any that `course.toml` chooses. The reference's `.cu` file, from which starters are
//! derived, is written with its answers already cut out.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use exercise::{Exercise, PREBUILT, REFERENCE, TEXTBOOK, TUNED};
use gpu_common::CompilerChoice;
use rayon::prelude::*;

use crate::{course, course_flag};

#[derive(Args)]
pub(crate) struct Command {
    /// The handout's `kernels` folder, which has no solutions in it
    folder: PathBuf,

    #[arg(from_global)]
    compiler: CompilerChoice,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let policy = course_flag::beside(&self.folder)?.policy;
        course::all()
            .par_iter()
            .try_for_each(|it| self.prebuild(it.exercise, policy.reference(it.name())))?;
        Ok(ExitCode::SUCCESS)
    }

    fn prebuild(&self, exercise: &dyn Exercise, chosen: &str) -> Result<()> {
        let write = |solution: &str, extension: &str, text: &str| {
            let file = exercise
                .info()
                .solution_file(&self.folder, solution)
                .with_extension(extension);
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(file, text)
        };
        for solution in BTreeSet::from([REFERENCE, TEXTBOOK, TUNED, chosen])
            .into_iter()
            .filter(|name| exercise.has_solution(name))
        {
            let source = exercise.entry(solution)?.source;
            let signatures = exercise.host_signatures(solution);
            let compiled = gpu_common::prebuild(self.compiler, &source, &signatures)?;
            write(solution, PREBUILT, &compiled)?;
        }
        Ok(write(
            REFERENCE,
            "cu",
            exercise.starter_entry()?.source.text(),
        )?)
    }
}
