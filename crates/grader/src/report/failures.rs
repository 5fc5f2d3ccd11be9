//! Explains what went wrong: the smallest failing case in full, and the command that replays it.

use anstyle::{AnsiColor, Style};
use exercise::Status;
use gpu_common::{Diagnostic, Kind};

use crate::{Checked, Outcome};

/// More errors than this are mostly echoes of the first.
const MOST_SHOWN: usize = 4;
const MOST_NAMED: usize = 8;

/// What it takes to run one case again.
pub struct Replay {
    /// How the user starts us: `gpulab` or `cargo xtask`.
    pub command: String,
    /// The seed of the run.
    pub seed: u32,
    /// Any other flags that were given, word by word.
    pub flags: Vec<String>,
}

impl Replay {
    fn of(&self, problem: &str, case: &str) -> String {
        let seed = self.seed.to_string();
        let words = ["check", problem, "--case", case, "--seed", &seed];
        let words = words
            .into_iter()
            .chain(self.flags.iter().map(String::as_str));
        format!(
            "{} {}",
            self.command,
            shlex::try_join(words).unwrap_or_default()
        )
    }
}

/// Paragraphs, in colour: each distinct warning once, then the errors.
pub fn explain(outcome: &Outcome, replay: &Replay) -> Vec<String> {
    findings(outcome, replay).iter().map(paint).collect()
}

pub(super) fn findings(outcome: &Outcome, replay: &Replay) -> Vec<Diagnostic> {
    let mut findings: Vec<Diagnostic> = distinct_warnings(outcome)
        .into_iter()
        .take(MOST_SHOWN)
        .cloned()
        .collect();
    let mut failures = outcome
        .failures()
        .filter(|it| it.verdict.status != Status::NotStarted);
    let Some(Checked { case, verdict }) = failures.next() else {
        return findings;
    };

    let mut errors: Vec<Diagnostic> = verdict.errors().take(MOST_SHOWN).cloned().collect();
    let hidden = verdict.errors().count() - errors.len();
    if let Some(last) = errors.last_mut() {
        last.notes
            .extend((hidden > 0).then(|| format!("and {hidden} more errors")));
        if verdict.status != Status::CompileError {
            last.notes
                .push(format!("case {case}, seed {}", replay.seed));
            last.notes.extend(also_failing(
                failures.map(|other| other.case.as_str()).collect(),
            ));
            last.notes
                .push(format!("again: {}", replay.of(outcome.problem, case)));
        }
    }
    findings.extend(errors);
    findings
}

fn distinct_warnings(outcome: &Outcome) -> Vec<&Diagnostic> {
    fn identity(warning: &Diagnostic) -> (Kind, Option<(&str, u32)>) {
        (
            warning.kind,
            warning
                .places
                .first()
                .map(|place| (place.file.as_str(), place.line)),
        )
    }
    let mut warnings: Vec<&Diagnostic> = Vec::new();
    for diagnostic in outcome
        .checked
        .iter()
        .flat_map(|checked| &checked.verdict.diagnostics)
    {
        if !diagnostic.is_error()
            && warnings
                .iter()
                .all(|known| identity(known) != identity(diagnostic))
        {
            warnings.push(diagnostic);
        }
    }
    warnings
}

fn also_failing(cases: Vec<&str>) -> Option<String> {
    let (named, rest) = cases.split_at(cases.len().min(MOST_NAMED));
    let rest = if rest.is_empty() {
        String::new()
    } else {
        format!(" and {} more", rest.len())
    };
    (!named.is_empty()).then(|| format!("also failing: {}{rest}", named.join(", ")))
}

fn paint(diagnostic: &Diagnostic) -> String {
    let color = if diagnostic.is_error() {
        AnsiColor::Red
    } else {
        AnsiColor::Yellow
    };
    let style = Style::new().bold().fg_color(Some(color.into()));
    let text = diagnostic.to_string();
    let (heading, rest) = text.split_once(':').unwrap_or((&text, ""));
    format!("{style}{heading}{style:#}:{rest}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_in_the_replay_command_stays_one_word() {
        let flags = vec!["--kernels".to_owned(), "my work/$(date)".to_owned()];
        let replay = Replay {
            command: "cargo xtask".to_owned(),
            seed: 7,
            flags,
        };
        assert_eq!(
            replay.of("scan", "n1"),
            "cargo xtask check scan --case n1 --seed 7 --kernels 'my work/$(date)'"
        );
    }
}
