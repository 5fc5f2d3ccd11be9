//! The steps of a grade: the awkward cases, each scored case and its time, and then the marks.

use exercise::{Selection, Status};
use gpu_common::Result;

use crate::check::entry_or_outcome;
use crate::examination::Examination;
use crate::{Assignment, Examiner, Outcome, estimated, marks, profile, timed};

impl Examiner {
    /// Checks, times and scores.
    pub fn grade(&self, assignment: &Assignment, selection: Result<Selection>) -> Result<Outcome> {
        let entry = match entry_or_outcome(assignment, selection)? {
            Ok(entry) => entry,
            Err(outcome) => return Ok(marks::nothing_ran(assignment, outcome)),
        };
        let mut examination = Examination::new(self, assignment, entry);
        // One awkward failure settles the penalty, so the rest need not be waited for.
        for case in assignment.exercise.awkward_case_names() {
            if !matches!(
                examination.check_on_both(&case)?.status,
                Status::Correct | Status::Unsupported
            ) {
                break;
            }
        }
        let mut times = Vec::new();
        for case in &assignment.cases {
            examination.check_miniature(case)?;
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
            ..Outcome::blank(assignment)
        };
        Ok(marks::award(assignment, &self.policy, outcome, &times))
    }

    /// Whether a grade's times and scores are estimates.
    fn estimates(&self) -> bool {
        !self.has_card() && !self.policy.correctness_alone
    }
}
