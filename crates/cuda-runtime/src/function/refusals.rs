//! Lets a graded function go on past a call that a card would refuse, if it was written for a card.

use crate::mistake::{Checked, Failure};
use crate::runtime::{Refusals, Rules, Runtime, SUCCESS};

impl Runtime<'_> {
    /// Reports a failed call and gives its error code, unless the failure ends the function.
    pub(crate) fn refuse(&mut self, failure: Failure) -> Checked<u64> {
        match (failure, &mut self.rules) {
            (
                Failure::Mistake(mistake),
                Rules::Function {
                    refusals: Some(refusals),
                    ..
                },
            ) if mistake.is_refusal() => {
                let code = *refusals.last.insert(mistake.code);
                if refusals.sites.insert(self.site.clone()) {
                    let mut finding = mistake.at(&self.site, &*self.caller);
                    finding.notes.push(format!(
                        "as on a card, the call did nothing but give {code}, and the run went on"
                    ));
                    self.caller.report(finding);
                }
                Ok(code as u64)
            }
            (failure, _) => Err(failure),
        }
    }

    /// Answers a graded function's `cudaGetLastError`, or its `cudaPeekAtLastError`.
    pub(crate) fn last_refusal(&mut self, clears: bool) -> u64 {
        let Rules::Function {
            refusals: Some(Refusals { last, .. }),
            ..
        } = &mut self.rules
        else {
            return SUCCESS;
        };
        let code = if clears { last.take() } else { *last };
        code.map_or(SUCCESS, |code| code as u64)
    }
}
