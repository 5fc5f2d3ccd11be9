//! Answers a question about launches that are over.

use diagnostic::Diagnostic;

use super::Machine;
use crate::history::History;
use crate::trace::{self, Answer, LookUp, Question};

impl Machine {
    /// Keeps from now on what it takes to answer `question`. Call it before the first allocation.
    pub fn expect(&mut self, question: &Question) {
        self.history = Some(History::new(
            question.launches(),
            question.element.is_some(),
            question.may_end_run,
        ));
    }

    /// Answers the question that was expected, or says why it cannot. The `findings` are the run's.
    pub fn answer(
        &mut self,
        question: &Question,
        findings: &[Diagnostic],
        look_up: LookUp,
    ) -> Result<Answer, String> {
        let history = self.history.as_ref().ok_or("no question was expected")?;
        trace::answer(question, history, &mut self.modules, findings, look_up)
    }
}
