//! Gives official marks: one course, one seed and one device for everybody.

use anyhow::{Result, bail};
use exercise::cli::Flags;
use grader::report::Report;
use grader::{Assignment, Course, Examiner, NativeCode, Outcome};

use crate::basis::Tools;
use crate::results::Record;
use crate::submission::Submission;

/// Grades submissions for marks that count.
pub struct Marker {
    pub(crate) course: Course,
    /// What checks and times them.
    pub examiner: Examiner,
    pub(crate) tools: Tools,
}

impl Marker {
    /// Looks for the device, and takes up the course's rules.
    pub fn new(course: Course, flags: &Flags, seed: u32) -> Result<Self> {
        let mut examiner = Examiner::new(flags.device, flags.compiler, seed)?;
        if let Some(failure) = &examiner.driver_failure {
            bail!("nobody is graded on this machine, as {failure}");
        }
        examiner.policy = course.policy.clone();
        examiner.policy.correctness_alone = !examiner.has_card() && !course.count_estimates;
        examiner.native_code = match course.native_host {
            true => NativeCode::Confined,
            false => NativeCode::Refused,
        };
        examiner.show_progress = false;
        let tools = Tools {
            release: env!("CARGO_PKG_VERSION").to_owned(),
            compiler: examiner.platform().compiler.find()?.release(),
        };
        Ok(Self {
            course,
            examiner,
            tools,
        })
    }

    /// Whether `record` has a mark from this device, compiler and release.
    pub(crate) fn stands_by(&self, record: &Record) -> bool {
        record.basis().is_some_and(|it| {
            it.device == self.examiner.device_name() && it.tools.as_ref() == Some(&self.tools)
        })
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
                row.message
                    .as_deref()
                    .unwrap_or("no time could be estimated for the reference")
            );
        }
        Ok(outcome)
    }

    pub(crate) fn report(&self, outcomes: &[Outcome]) -> Report {
        Report::new(self.examiner.device_name(), self.examiner.seed, outcomes)
    }
}
