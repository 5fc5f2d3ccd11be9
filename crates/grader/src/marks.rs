//! What each kind of error costs.
//!
//! A wrong output in a scored case, at full size or in miniature, zeroes its row. Any other error
//! brings the penalty on the whole problem. Warnings cost nothing.

use std::collections::BTreeMap;

use exercise::{Status, Verdict, miniature_name};

use crate::outcome::{AtFullSize, verdict_of};
use crate::timed::Times;
use crate::{Assignment, Checked, Outcome, Policy, Row};

/// Scores a problem that is not started, or whose file cannot be read.
pub(crate) fn nothing_ran(assignment: &Assignment, mut outcome: Outcome) -> Outcome {
    for row in &mut outcome.rows {
        (row.score, row.max_score) = (Some(0.0), Some(assignment.rule.points));
    }
    outcome
}

/// Fills in the rows from the checked cases, and from each scored case's `times`.
pub(crate) fn award(
    assignment: &Assignment,
    policy: &Policy,
    mut outcome: Outcome,
    times: &[Option<Times>],
) -> Outcome {
    // An edge case is the worst to name, since a failure there alone would be forgiven.
    let offence = outcome
        .checked
        .iter()
        .filter(|checked| brings_the_penalty(assignment, checked))
        .min_by_key(|checked| assignment.exercise.is_edge_case(&checked.case));
    let share = if offence.is_some() {
        1.0 - policy.penalty
    } else {
        1.0
    };
    let penalty = offence.map(|Checked { case, .. }| {
        format!(
            "{} loses {}% of its points for the error in case {case}",
            assignment.name(),
            policy.penalty * 100.0
        )
    });

    for (case, times) in assignment.cases.iter().zip(times) {
        let Some(verdict) = deciding_verdict(&outcome.checked, case) else {
            continue;
        };
        let mut row = scored_row(assignment, case, verdict, times.as_ref());
        if !verdict.output_is_right && verdict.status != Status::CompileError {
            row.despite_miniature = match verdict_of(&outcome.checked, case) {
                None => Some(AtFullSize::NotRun),
                Some(whole) => times
                    .as_ref()
                    .and_then(|times| times.own)
                    .filter(|_| whole.output_is_right)
                    .map(|own| AtFullSize::Right { ms: own.ms }),
            };
        }
        if policy.correctness_alone && times.is_none() && verdict.output_is_right {
            row.score = row.max_score;
        }
        row.score = row.score.map(|score| score * share);
        row.message = row.message.or_else(|| penalty.clone());
        outcome.rows.push(row);
    }
    let unscored = outcome
        .checked
        .iter()
        .filter(|it| !it.verdict.is_correct() && !assignment.cases.contains(&it.case));
    outcome
        .rows
        .extend(unscored.map(|Checked { case, verdict }| Row {
            score: Some(0.0),
            max_score: Some(0.0),
            ..Row::new(assignment.name(), case, verdict)
        }));

    if outcome.rows.iter().any(|row| row.score != Some(0.0)) {
        outcome.notes.extend(penalty);
    }
    outcome.notes.extend(remarks(assignment, times));
    if times.iter().flatten().any(Times::is_noisy) {
        outcome.notes.push(format!(
            "the card was noisy while {} was timed; see that nothing else is using it",
            assignment.name()
        ));
    }
    outcome
}

/// Each remark on a time, once, with the cases that it is about.
fn remarks(assignment: &Assignment, times: &[Option<Times>]) -> Vec<String> {
    let mut cases: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (case, times) in assignment.cases.iter().zip(times) {
        if let Some(Times {
            remark: Some(remark),
            ..
        }) = times
        {
            cases.entry(remark).or_default().push(case);
        }
    }
    let note = |(remark, cases): (&str, Vec<&str>)| {
        format!("{} on {}: {remark}", assignment.name(), cases.join(", "))
    };
    cases.into_iter().map(note).collect()
}

fn brings_the_penalty(assignment: &Assignment, Checked { case, verdict }: &Checked) -> bool {
    let has_own_row = assignment
        .cases
        .iter()
        .any(|scored| scored == case || miniature_name(scored) == *case);
    let failed = !matches!(verdict.status, Status::Correct | Status::Unsupported);
    verdict.has_error_finding || (failed && !has_own_row)
}

/// The verdict that a scored row shows: a miniature's wrong output, or else the largest run's.
fn deciding_verdict<'a>(checked: &'a [Checked], case: &str) -> Option<&'a Verdict> {
    let miniature = verdict_of(checked, &miniature_name(case))?;
    Some(
        verdict_of(checked, case)
            .filter(|_| miniature.output_is_right)
            .unwrap_or(miniature),
    )
}

fn scored_row(
    assignment: &Assignment,
    case: &str,
    verdict: &Verdict,
    times: Option<&Times>,
) -> Row {
    let mut row = Row::new(assignment.name(), case, verdict);
    row.max_score = Some(assignment.rule.points);
    if let Some(times) = times {
        row.ref_ms = times.reference.map(|timing| timing.ms);
        row.tuned_ms = times.tuned.map(|timing| timing.ms);
        row.floor_ms = times.floor_ms;
        row.allocating = times.allocating;
        row.estimated = times.is_estimated;
        row.message = row.message.or_else(|| times.remark.clone());
    }
    if verdict.output_is_right {
        let own = times.and_then(|times| times.own);
        row.ms = own.map(|timing| timing.ms);
        row.spread = own.filter(|_| !row.estimated).map(|timing| timing.spread);
        row.score = row
            .ref_ms
            .zip(row.ms)
            .map(|(ref_ms, ms)| assignment.rule.score(ref_ms, ms));
    } else if verdict.status != Status::Unsupported {
        row.score = Some(0.0);
    }
    row
}
