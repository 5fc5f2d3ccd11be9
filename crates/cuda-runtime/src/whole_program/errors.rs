//! The calls of a whole program that failed, and whether it looked at their errors.

use std::collections::{BTreeMap, HashMap};

use cuda_compile::host::is_word_part;
use diagnostic::{Diagnostic, Severity};

use crate::mistake::Mistake;
use crate::{Caller, Code, Site};

#[derive(Default)]
pub(super) struct Errors {
    /// The first failure of each line.
    failures: BTreeMap<Site, Failed>,
    /// What `cudaGetLastError` would give each thread, and the lines that it would speak for.
    last: HashMap<u64, (Code, Vec<Site>)>,
}

struct Failed {
    order: usize,
    finding: Diagnostic,
    code: Code,
    may_be_handled: bool,
    is_ignored: bool,
}

impl Errors {
    pub(super) fn add(
        &mut self,
        mistake: Mistake,
        site: &Site,
        thread: u64,
        caller: &dyn Caller,
    ) -> Code {
        let (order, code, may_be_handled) =
            (self.failures.len(), mistake.code, mistake.may_be_handled);
        self.failures.entry(site.clone()).or_insert_with(|| {
            let line = |number| {
                caller
                    .place(&Site {
                        line: number,
                        ..site.clone()
                    })
                    .text
            };
            let is_ignored = drops_its_result(&line(site.line.saturating_sub(1)), &line(site.line));
            Failed {
                order,
                finding: mistake.at(site, caller),
                code,
                may_be_handled,
                is_ignored,
            }
        });
        self.repeat(thread, code);
        let sites = self.last.get_mut(&thread).map(|(_, sites)| sites);
        sites
            .into_iter()
            .filter(|sites| !sites.contains(site))
            .for_each(|sites| sites.push(site.clone()));
        code
    }

    /// Gives a thread an error that has been reported already.
    pub(super) fn repeat(&mut self, thread: u64, code: Code) -> Code {
        self.last.entry(thread).or_insert((code, Vec::new())).0 = code;
        code
    }

    /// The thread's last error, which it has now looked at.
    pub(super) fn fetch(&mut self, thread: u64, clears: bool) -> Option<Code> {
        let (code, sites) = self.last.remove(&thread)?;
        for site in sites {
            self.failures
                .entry(site)
                .and_modify(|failed| failed.is_ignored = false);
        }
        Some(if clears {
            code
        } else {
            self.repeat(thread, code)
        })
    }

    /// In the order in which they arose. A failure that a right program may meet is only a warning,
    /// unless it was ignored.
    pub(super) fn into_findings(self) -> impl Iterator<Item = Diagnostic> {
        let mut failures: Vec<Failed> = self.failures.into_values().collect();
        failures.sort_by_key(|failed| failed.order);
        failures.into_iter().map(|Failed { mut finding, code, may_be_handled, is_ignored, .. }| {
            finding.notes.push(match is_ignored {
                true => format!("that gave {code}, which the program ignored: check what each call returns, and cudaGetLastError() after a launch"),
                false => format!("that gave {code}"),
            });
            if may_be_handled && !is_ignored {
                finding.severity = Severity::Warning;
            }
            finding
        })
    }
}

/// Whether a line is sure to throw its call's error away: it is a launch, or a statement that is
/// nothing but one call of the runtime.
fn drops_its_result(line_before: &str, line: &str) -> bool {
    let code = |line: &str| {
        line.split("//")
            .next()
            .unwrap_or_default()
            .trim()
            .to_owned()
    };
    let (before, line) = (code(line_before), code(line));
    let is_call = |(at, _): &(usize, &str)| {
        line[*at..]
            .trim_start_matches(is_word_part)
            .trim_start()
            .starts_with('(')
    };
    let calls: Vec<_> = line.match_indices("cuda").filter(is_call).collect();
    let continues = before.ends_with(['=', '(', ',', '?', '&', '|']) || before.ends_with("return");
    line.contains("<<<") || !continues && line.ends_with(';') && matches!(calls[..], [(0, _)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_call_or_a_launch_drops_its_result() {
        for (before, line, drops) in [
            ("int* p;", "  cudaMalloc(&p, n);  // too much", true),
            ("", "if (n) add<<<0, 1>>>(p);", true),
            ("", "CHECK(cudaMalloc(&p, n));", false),
            ("", "cudaCheck(cudaMalloc(&p, n));", false),
            ("", "cudaError_t e = cudaMalloc(&p, n);", false),
            ("cudaError_t e =", "    cudaMalloc(&p, n);", false),
            ("", "thrust::device_vector<int> v(n);", false),
        ] {
            assert_eq!(drops_its_result(before, line), drops, "{line}");
        }
    }
}
