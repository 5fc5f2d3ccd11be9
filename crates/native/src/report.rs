//! What one process's run showed.

use diagnostic::{Diagnostic, Kind, Place};
use simt::LaunchProfile;
use simt::trace::Answer;

/// The most findings that are kept. The first few are the ones to mend.
const MAX_FINDINGS: usize = 100;

/// All that there is to say of one process, once it has ended.
#[derive(Debug, Default)]
pub struct Report {
    /// How many kernels it ran.
    pub launches: u64,
    /// Errors first. A fault that several launches showed is here once.
    pub findings: Vec<Diagnostic>,
    /// The sum of all its launches' counters, if they were asked for.
    pub profile: Option<LaunchProfile>,
    /// Whatever else the user should know, each a sentence without its full stop.
    pub notes: Vec<String>,
    /// The answer, if a question was asked, or why there is none.
    pub answer: Option<Result<Answer, String>>,
}

impl Report {
    /// Keeps a finding, unless one like it is here. All leaks become one warning.
    pub fn add(&mut self, mut finding: Diagnostic) {
        if let Some(leaks) = self
            .findings
            .iter_mut()
            .find(|it| it.kind == Kind::Leak && finding.kind == Kind::Leak)
        {
            leaks.places.append(&mut finding.places);
            leaks.message = format!(
                "the memory that {} lines allocate is never freed",
                leaks.places.len()
            );
            leaks.notes =
                vec!["pass each array to cudaFree, or to cudaFreeHost if it is pinned".to_owned()];
        } else if !self.findings.iter().any(|known| are_alike(known, &finding)) {
            self.findings.push(finding);
            self.findings.sort_by_key(|it| it.severity);
            self.findings.truncate(MAX_FINDINGS);
        }
    }

    /// Adds one launch's counters.
    pub fn count(&mut self, launch: LaunchProfile) {
        match &mut self.profile {
            Some(sum) => sum.absorb(launch),
            None => self.profile = Some(launch),
        }
    }
}

/// Whether they are of one sort, on one line, and about the same arrays.
fn are_alike(one: &Diagnostic, other: &Diagnostic) -> bool {
    fn likeness(it: &Diagnostic) -> impl PartialEq {
        let line = it
            .places
            .first()
            .map(|Place { file, line, .. }| (file, line));
        (
            it.kind,
            it.severity,
            line,
            it.message.replace(|c: char| c.is_ascii_digit(), ""),
        )
    }
    likeness(one) == likeness(other)
}
