//! `gpulab prebuild DIR`: the solutions' share of a handout.
//!
//! Each solution that a grade may time is written compiled: the reference, the textbook and tuned
//! ones, and any that `course.toml` chooses. The reference's `.cu` file, from which starters are
//! derived, is written with its answers already cut out.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use exercise::{Exercise, PREBUILT, REFERENCE, TEXTBOOK, TUNED};
use gpu_common::CompilerChoice;
use grader::{Assignment, Course};
use rayon::prelude::*;

use crate::{course, course_flag};

#[derive(Args)]
pub(crate) struct Command {
    /// The handout's `kernels` folder, which has no solutions in it
    folder: PathBuf,

    /// The instructor's `kernels` folder [default: the handout's]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,

    #[arg(from_global)]
    compiler: CompilerChoice,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let course = course_flag::beside(self.from.as_ref().unwrap_or(&self.folder))?;
        let problems = [course::all(), own_to_hand_out(&course)].concat();
        for (path, text) in files(&problems, &course, self.compiler)? {
            write(&self.folder.join(path), text.as_bytes())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The course's own problems: those that it lists, or all if it lists no problems.
pub(crate) fn own_to_hand_out(course: &Course) -> Vec<Assignment> {
    let mut own = match course.lists_problems {
        true => course.assignments.clone(),
        false => course.all_on_offer(),
    };
    own.retain(|it| it.exercise.own_files().is_some());
    own
}

/// What students get of these problems besides the starters, by its path from `kernels`.
pub(crate) fn files(
    problems: &[Assignment],
    course: &Course,
    compiler: CompilerChoice,
) -> Result<Vec<(PathBuf, String)>> {
    let each = problems.par_iter().map(|it| {
        let chosen = course.policy.reference(it.name());
        files_of(it.exercise, chosen, compiler)
            .with_context(|| format!("cannot hand out {}", it.name()))
    });
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
}

fn files_of(
    exercise: &dyn Exercise,
    chosen: &str,
    compiler: CompilerChoice,
) -> Result<Vec<(PathBuf, String)>> {
    let (top, info) = (Path::new(""), exercise.info());
    let starter = exercise.starter_entry()?.source.text().to_owned();
    let mut files = vec![(info.solution_file(top, REFERENCE), starter)];
    for solution in BTreeSet::from([REFERENCE, TEXTBOOK, TUNED, chosen])
        .into_iter()
        .filter(|name| exercise.has_solution(name))
    {
        let source = exercise.entry(solution)?.source;
        let signatures = exercise.host_signatures(solution);
        let compiled = gpu_common::prebuild(compiler, &source, &signatures)?;
        files.push((
            info.solution_file(top, solution).with_extension(PREBUILT),
            compiled,
        ));
    }
    if let Some(own) = exercise.own_files() {
        let manifest = manifest::for_students(own.text("toml").unwrap_or_default())?;
        let page = |extension| Some((own.path(top, extension), own.text(extension)?.to_owned()));
        files.push((own.path(top, "toml"), manifest));
        files.extend(["md", "hints.md"].into_iter().filter_map(page));
    }
    Ok(files)
}

/// Writes a file, and makes its folder.
pub(crate) fn write(file: &Path, contents: &[u8]) -> Result<()> {
    (file.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(file, contents))
        .with_context(|| format!("cannot write {}", file.display()))
}
