//! What a machine has to tell, gathered over its launches until it is taken.

use diagnostic::{Kind, Severity};

use crate::finding::Findings;
use crate::kernel::{Kernel, Place};
use crate::memory::Buffer;
use crate::observe::uninit::JunkLog;
use crate::schedule::Outcome;
use crate::{Finding, LaunchProfile, OUTPUT_LIMIT};

#[derive(Default)]
pub(crate) struct Report {
    findings: Findings<Place>,
    junk: JunkLog,
    output: String,
    pub(crate) profiles: Vec<LaunchProfile>,
    launches: u64,
}

impl Report {
    pub(crate) fn add_launch(&mut self, kernel: &Kernel, mut outcome: Outcome) {
        let rank = self.rank();
        self.launches += 1;
        outcome.findings.set_launch(self.launches);
        outcome.junk.set_launch(self.launches);
        self.findings
            .absorb(outcome.findings, rank, |place| kernel.place(place).clone());
        self.junk.absorb(outcome.junk, rank);
        self.profiles.extend(outcome.profile);
        if self.output.len() <= OUTPUT_LIMIT {
            self.output += &outcome.output;
        }
    }

    /// Notes the elements in a range of an output that hold junk that some kernel read.
    pub(crate) fn judge_output(&mut self, buffer: &Buffer, offset: u32, bytes: usize) {
        let (name, rank) = (&buffer.name, self.rank());
        let element_size = name.element_size(4);
        let mut last_element = None;
        for (at, origin) in buffer.junk(offset, bytes) {
            if let Some(origin) = origin
                && last_element.replace(at / element_size) != Some(at / element_size)
            {
                self.junk
                    .note_output(origin, &name.text, rank + u64::from(at), || {
                        name.element(at.into(), 4)
                    });
            }
        }
    }

    /// Ranks order findings by launch, and within one by block.
    fn rank(&self) -> u64 {
        self.launches << 32
    }

    pub(crate) fn take_findings(&mut self) -> Vec<Finding> {
        self.junk.report(&mut self.findings);
        let mut findings = std::mem::take(&mut self.findings).into_sorted();
        // A read that lost a race finds nothing written yet, and a line that races between warps does
        // so within them too. The race is the thing to mend.
        let is_race = |it: &Finding| (it.kind, it.severity) == (Kind::Race, Severity::Error);
        let racing_lines: Vec<_> = findings
            .iter()
            .filter(|it| is_race(it))
            .flat_map(Finding::lines)
            .collect();
        findings.retain(|it| {
            is_race(it)
                || !matches!(it.kind, Kind::Uninitialized | Kind::Race)
                || !racing_lines.contains(&(it.file.clone(), it.line))
        });
        findings
    }

    pub(crate) fn take_output(&mut self) -> String {
        let mut output = std::mem::take(&mut self.output);
        if output.len() > OUTPUT_LIMIT {
            let end = (0..=OUTPUT_LIMIT).rfind(|&end| output.is_char_boundary(end));
            output.truncate(end.unwrap_or(0));
            output += &format!("\n[the rest was cut: printf is limited to {OUTPUT_LIMIT} bytes]\n");
        }
        output
    }
}
