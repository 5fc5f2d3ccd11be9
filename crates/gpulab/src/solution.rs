//! `gpulab solution`: prints one of a problem's solutions, once the student's own passes.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::Args;
use exercise::cli::{WRONG, command_name};
use exercise::{Exercise, REFERENCE, STUDENT};
use gpu_common::text;
use grader::Scope;
use grader::report::summary;

use crate::course;
use crate::options::{Options, WITHHELD};

#[derive(Args)]
#[command(
    mut_arg("names", |it| it.required(true).num_args(1..=2).value_names(["PROBLEM", "RUNG"]).help("The problem, and one of its solutions [default: reference]")),
    mut_arg("solution", |it| it.hide(true)),
    mut_arg("json", |it| it.hide(true)),
)]
pub(crate) struct Command {
    #[command(flatten)]
    options: Options,
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let mut options = self.options;
        options.flags.solution = STUDENT.to_owned();
        let rung = options.names.split_off(1).pop();
        let rung = rung.as_deref().unwrap_or(REFERENCE);
        let assignment = course::one_problem(options.assignments()?, &options.names[0])?;
        let (exercise, name, folder) = (
            assignment.exercise,
            assignment.name(),
            options.work_folder()?,
        );
        let Ok(entry) = exercise.entry(rung) else {
            bail!(
                "{name} has no solution `{rung}`; {}",
                text::suggest(rung, exercise.solution_names())
            );
        };
        ensure!(
            !is_withheld(exercise, rung, &folder),
            "your instructor has withheld the solutions of this course"
        );

        let outcome = options.examiner()?.check(
            &assignment,
            options.select(&assignment),
            Scope::UntilFailure,
        )?;
        if !outcome.is_correct() {
            let command = command_name();
            eprintln!(
                "{}. Its solutions are shown once yours passes `{command} check {name}`.",
                summary(&outcome)
            );
            return Ok(WRONG.into());
        }
        let given = |path: &Path| path.parent().is_some_and(|it| it.ends_with("include"));
        for (path, code) in entry.source.files().filter(|(path, _)| !given(path)) {
            anstream::println!("// ==== {}\n{}", path.display(), text::printable(code));
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Whether a solution may not be read by someone who works in this `kernels` folder.
pub(crate) fn is_withheld(exercise: &dyn Exercise, rung: &str, kernels: &Path) -> bool {
    kernels.join(WITHHELD.0).exists()
        || !exercise
            .entry(rung)
            .is_ok_and(|it| !it.source.is_prebuilt())
}
