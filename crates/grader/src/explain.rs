//! Runs one case again, to answer a question about what happened in it.

use exercise::Entry;
use gpu_common::trace::{Answer, Question};
use gpu_common::{Error, Result};

use crate::examination::Examination;
use crate::worker::{Reply, Request, wrong_reply};
use crate::{Assignment, Checked, Examiner};

impl Examiner {
    /// Answers `question` about a case that has been checked.
    pub fn explain(
        &self,
        assignment: &Assignment,
        entry: Entry,
        checked: &Checked,
        question: &Question,
    ) -> Result<Answer> {
        let mut examination = Examination::new(self, assignment, entry)?;
        loop {
            let request = Request::Explain {
                subject: examination.subject(&checked.case),
                entry: examination.entry.clone(),
                seed: self.seed,
                question: Question {
                    may_end_run: true,
                    ..question.clone()
                },
                findings: checked.verdict.diagnostics.clone(),
            };
            let reason = match examination.ask(&checked.case, request)? {
                Reply::Explained(verdict, _) if examination.turn_to_nvcc(&verdict)? => continue,
                Reply::Explained(_, Ok(answer)) => return Ok(*answer),
                Reply::Explained(_, Err(reason)) => reason,
                Reply::Checked(_) => {
                    "it takes too much time or memory; choose a smaller --case".to_owned()
                }
                _ => return Err(wrong_reply()),
            };
            return Err(Error::Setup(format!("in case {}, {reason}", checked.case)));
        }
    }
}
