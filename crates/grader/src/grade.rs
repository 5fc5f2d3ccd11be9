//! The steps of a grade: the small cases, each scored case and its time, and then the marks.

use std::cmp::Reverse;

use exercise::Selection;
use gpu_common::Result;

use crate::check::entry_or_outcome;
use crate::examination::{Examination, is_hopeless};
use crate::{Assignment, Examiner, Outcome, estimated, marks, profile, timed};

impl Examiner {
    /// Checks, times and scores.
    pub fn grade(&self, assignment: &Assignment, selection: Result<Selection>) -> Result<Outcome> {
        let entry = match entry_or_outcome(assignment, selection)? {
            Ok(entry) => entry,
            Err(outcome) => return Ok(marks::nothing_ran(assignment, outcome)),
        };
        let mut examination = Examination::new(self, assignment, entry)?;
        examination.check_awkward(is_hopeless)?;
        for case in &assignment.cases {
            examination.check_miniature(case)?;
        }
        if self.estimates() {
            estimated::foresee(&mut examination)?;
        }
        if !self.has_card() {
            simulate_the_largest(&mut examination)?;
        }
        let mut times = Vec::new();
        for case in &assignment.cases {
            let time = if self.estimates() {
                Some(estimated::estimate(&mut examination, case))
            } else {
                examination
                    .may_run_full_size(case)
                    .then(|| timed::measure(&mut examination, case))
            };
            times.push(time.transpose()?);
        }
        let outcome = Outcome {
            listing: self.illustrates.then(|| profile::listing(&mut examination)),
            checked: examination.checked,
            notes: examination.notes,
            ..Outcome::blank(assignment)
        };
        Ok(marks::award(assignment, &self.policy, outcome, &times))
    }

    /// Whether a grade's times and scores are estimates.
    fn estimates(&self) -> bool {
        !self.has_card() && !self.policy.correctness_alone
    }
}

/// Runs the largest scored case on the simulator. If it fails, a card might still pass the smaller
/// ones, so they are run too, until one passes.
fn simulate_the_largest(examination: &mut Examination<'_>) -> Result<()> {
    let assignment = examination.assignment;
    let mut cases: Vec<&String> = assignment.cases.iter().collect();
    cases.retain(|case| examination.is_right_so_far(case));
    cases.sort_by_cached_key(|case| Reverse(assignment.exercise.full_size(case)));
    for case in cases {
        if let Err(reason) = examination.check_full_size(case)? {
            let problem = assignment.name();
            examination.notes.push(format!(
                "{problem} on {case}: it was spared the run at full size, as {reason}; \
                 so its output was checked only on smaller inputs"
            ));
            break;
        }
        if examination.is_right_so_far(case) {
            break;
        }
    }
    Ok(())
}
