//! Gives official marks: one course, one seed and one device for everybody.

use anyhow::{Result, bail};
use exercise::cli::Flags;
use grader::report::Report;
use grader::{Assignment, Course, Examiner, NativeCode, Outcome};

use crate::submission::Submission;

/// Grades submissions for marks that count.
pub struct Marker {
    pub(crate) course: Course,
    /// What checks and times them.
    pub examiner: Examiner,
}

impl Marker {
    /// Looks for the device, and takes up the course's rules.
    pub fn new(course: Course, flags: &Flags, seed: u32) -> Result<Self> {
        let mut examiner = Examiner::new(flags.device, flags.compiler, seed)?;
        examiner.policy = course.policy.clone();
        examiner.policy.correctness_alone = !examiner.has_card() && !course.count_estimates;
        examiner.native_code = match course.native_host {
            true => NativeCode::Confined,
            false => NativeCode::Refused,
        };
        examiner.show_progress = false;
        Ok(Self { course, examiner })
    }

    /// What the marks rest on, for the instructor and the student to read.
    pub fn basis(&self) -> String {
        let Examiner { seed, policy, .. } = &self.examiner;
        let marks = match (self.examiner.has_card(), policy.correctness_alone) {
            (true, _) => "correctness and measured speed",
            (false, true) => "correctness alone",
            (false, false) => "correctness and estimated speed",
        };
        format!(
            "Device: {}. Seed: {seed}. Marks are for {marks}.",
            self.examiner.device_name()
        )
    }

    /// Grades one problem. An error means that no fair mark can be given, and never a zero.
    pub(crate) fn grade(
        &self,
        assignment: &Assignment,
        submission: &Submission,
    ) -> Result<Outcome> {
        let outcome = self
            .examiner
            .grade(assignment, submission.select(assignment.exercise))?;
        if let Some(row) = outcome.rows.iter().find(|row| row.score.is_none()) {
            bail!(
                "{}: {}",
                row.problem,
                row.message.as_deref().unwrap_or_default()
            );
        }
        Ok(outcome)
    }

    pub(crate) fn report(&self, outcomes: &[Outcome]) -> Report {
        Report::new(self.examiner.device_name(), self.examiner.seed, outcomes)
    }
}
