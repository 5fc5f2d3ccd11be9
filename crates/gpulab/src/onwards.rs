//! What a grade says to a student whose work is right: how it has changed, and the next rung to beat.

use exercise::cli::command_name;
use exercise::{STUDENT, TUNED};
use gpu_common::{CacheEntry, text};
use grader::report::with_tilde;
use grader::{Assignment, Examiner, Outcome, Standing, Timed};
use serde::Deserialize;

use crate::options::Options;
use crate::solution;

/// A smaller change in time is noise on a card.
const LEAST_CHANGE: f64 = 0.02;

#[derive(Deserialize)]
struct Record {
    rows: Vec<Timed>,
}

/// A line for each problem that is right and timed, under a heading.
pub(crate) fn lines(
    options: &Options,
    examiner: &Examiner,
    assignments: &[Assignment],
    outcomes: &[Outcome],
) -> Vec<String> {
    let (Ok(folder), true) = (
        options.work_folder(),
        text::same_name(&options.flags.solution, STUDENT),
    ) else {
        return Vec::new();
    };
    let record: Record = serde_json::from_str(include_str!("../tests/measured/h100.json"))
        .expect("a test reads the record");
    let (mut lines, mut first) = (Vec::new(), None);
    for (assignment, outcome) in assignments.iter().zip(outcomes) {
        let (exercise, name) = (assignment.exercise, assignment.name());
        let reference = examiner.policy.reference(name);
        let mut rungs = exercise.solution_names();
        rungs.retain(|it| !exercise.is_meant_to_fail(it));
        // Estimating the rungs takes seconds, so it is done only for work that has a standing.
        if Standing::of(outcome, reference, &rungs, &[]).is_none() {
            continue;
        }
        let is_recorded =
            exercise.own_files().is_none() && record.rows.iter().any(|it| it.problem == name);
        let estimates = (!is_recorded).then(|| estimate(examiner, assignment, &rungs));
        let times = estimates.as_ref().unwrap_or(&record.rows);
        let Some(standing) = Standing::of(outcome, reference, &rungs, times) else {
            continue;
        };
        let is_next_estimated = standing.next.is_some_and(|(rung, _)| match rung {
            _ if rung == reference => false,
            TUNED => standing.is_estimated,
            _ => !is_recorded,
        });
        let conditions = (
            folder.canonicalize().ok(),
            name,
            &assignment.cases,
            reference,
            examiner.device_name(),
            &examiner.card_profile.name,
        );
        let before =
            CacheEntry::of("last-grades", &format!("{conditions:?}")).replace(&standing.share);
        lines.push(format!(
            "  {name}: {}",
            describe(&standing, before, is_next_estimated)
        ));
        let readable = standing
            .next
            .filter(|(rung, _)| !solution::is_withheld(exercise, rung, &folder));
        first = first.or(readable.map(|(rung, _)| (name, rung)));
    }
    if !lines.is_empty() {
        lines.insert(
            0,
            "\nYour time, and the next rung's, as shares of the reference's:".to_owned(),
        );
    }
    lines.extend(
        first.map(|(name, rung)| {
            format!("To read a rung: {} solution {name} {rung}", command_name())
        }),
    );
    lines
}

/// The times of the rungs that a grade has not timed. No mark rests on them, so a failure gives none.
fn estimate(examiner: &Examiner, assignment: &Assignment, rungs: &[&str]) -> Vec<Timed> {
    let untimed: Vec<&str> = rungs.iter().copied().filter(|&it| it != TUNED).collect();
    match untimed[..] {
        [_reference] => Vec::new(),
        _ => examiner
            .estimate_rungs(assignment, &untimed)
            .unwrap_or_default(),
    }
}

fn describe(standing: &Standing, before: Option<f64>, is_next_estimated: bool) -> String {
    let change = before
        .map(|it| standing.share / it - 1.0)
        .filter(|it| it.abs() >= LEAST_CHANGE);
    let change = change.map_or_else(String::new, |change| {
        let way = if change < 0.0 { "less" } else { "more" };
        format!(
            ", {:.0}% {way} than in your last grade",
            100.0 * change.abs()
        )
    });
    let next = match standing.next {
        Some((rung, share)) => format!(
            "Next to beat is `{rung}`, at {}.",
            with_tilde(is_next_estimated, format!("{share:.2}"))
        ),
        None => "No rung is clearly faster.".to_owned(),
    };
    let share = with_tilde(standing.is_estimated, format!("{:.2}", standing.share));
    format!("{share}{change}. {next}")
}
