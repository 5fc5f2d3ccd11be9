//! Decides which cases a check puts a solution through.

use exercise::{Entry, Selection, Status, Verdict};
use gpu_common::Result;

use crate::examination::{Examination, is_hopeless};
use crate::{Assignment, Checked, Examiner, Outcome, Row};

/// Which cases a check runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope<'a> {
    /// The small cases, and the scored sizes too if there is a card.
    All,
    /// The small cases, up to the first that fails.
    UntilFailure,
    /// This case alone.
    Case(&'a str),
    /// This case on the card, without the simulator's first look. It must not be able to hang.
    OnCardAlone(&'a str),
}

impl Examiner {
    /// Checks correctness alone. `selection` is what [`exercise::Exercise`]'s `select` gave.
    pub fn check(
        &self,
        assignment: &Assignment,
        selection: Result<Selection>,
        scope: Scope<'_>,
    ) -> Result<Outcome> {
        let checked = self.check_keeping_entry(assignment, selection, scope)?;
        Ok(checked.0)
    }

    /// The same, with the entry as it was run in the end, which may be through nvcc.
    pub(crate) fn check_keeping_entry(
        &self,
        assignment: &Assignment,
        selection: Result<Selection>,
        scope: Scope<'_>,
    ) -> Result<(Outcome, Option<Entry>)> {
        let entry = match entry_or_outcome(assignment, selection)? {
            Ok(entry) => entry,
            Err(outcome) => return Ok((outcome, None)),
        };
        let mut examination = Examination::new(self, assignment, entry)?;
        match scope {
            Scope::Case(case) => examination.check_one(case)?,
            Scope::OnCardAlone(case) => examination.check_on_card(case)?,
            Scope::UntilFailure => examination.check_small(|verdict| !verdict.is_correct())?,
            Scope::All => {
                examination.check_small(is_hopeless)?;
                for case in &assignment.cases {
                    if examination.may_run_full_size(case) {
                        examination.check_one(case)?;
                    }
                }
            }
        }
        let row = |checked: &Checked| Row::new(assignment.name(), &checked.case, &checked.verdict);
        let rows = examination.checked.iter().map(row).collect();
        let outcome = Outcome {
            rows,
            checked: examination.checked,
            notes: examination.notes,
            ..Outcome::blank(assignment)
        };
        Ok((outcome, Some(examination.entry)))
    }
}

/// The entry, or the outcome of having none to run.
pub(crate) fn entry_or_outcome(
    assignment: &Assignment,
    selection: Result<Selection>,
) -> Result<Result<Entry, Outcome>> {
    let mut outcome = Outcome::blank(assignment);
    let verdict = match selection {
        Ok(Selection::Entry(entry)) => return Ok(Ok(entry)),
        Ok(Selection::NotStarted(file)) => {
            outcome.not_started = Some(file);
            Verdict::failed(Status::NotStarted, Vec::new())
        }
        Err(error) => Verdict::of_error(error)?,
    };
    for case in &assignment.cases {
        outcome
            .rows
            .push(Row::new(assignment.name(), case, &verdict));
        outcome.checked.push(Checked {
            case: case.clone(),
            verdict: verdict.clone(),
        });
    }
    Ok(Err(outcome))
}
