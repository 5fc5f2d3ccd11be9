//! Tries a course's own problems before they go out, since a mistake is better found now than by
//! the first student.

use anyhow::{Context, Result, bail};
use exercise::{REFERENCE, Status, Venue};
use gpu_common::{CompilerChoice, Platform};
use grader::Assignment;

/// Fails unless the reference of each own problem gives an answer to all its awkward cases.
pub(crate) fn require_answers(problems: &[Assignment], compiler: CompilerChoice) -> Result<()> {
    let exercises = problems.iter().map(|it| it.exercise);
    for exercise in exercises.filter(|it| it.own_files().is_some()) {
        let reference = exercise.entry(REFERENCE)?;
        for case in exercise.awkward_case_names() {
            let fails = || format!("nothing was written, as the reference fails case {case}");
            let venue = Venue::Simulator(Platform::from(compiler));
            let verdict = exercise.check(venue, &reference, &case, 1);
            let verdict = verdict.with_context(fails)?;
            // A card may be there to judge what the simulator cannot run.
            let can_be_judged = verdict.status != Status::Unsupported;
            if let Some(error) = verdict.errors().next().filter(|_| can_be_judged) {
                bail!("{}\n{error}", fails());
            }
        }
    }
    Ok(())
}
