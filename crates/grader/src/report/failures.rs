//! Explains what went wrong: each distinct fault, most serious first, in the smallest case that
//! has it, and with the command that replays it.

use anstyle::{AnsiColor, Style};
use exercise::{HIDDEN_PREFIX, Status};
use gpu_common::{Diagnostic, Kind, Lead};

use crate::fault::{Fault, rank};
use crate::{Checked, Outcome};

/// Past this many in one case, an error is shown only if it is a fault of its own.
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
        self.line(&["check", problem, "--case", case])
    }

    /// Ends a diagnostic of this case with the command that explains it.
    fn lead(&self, diagnostic: &mut Diagnostic, problem: &str, case: &str) {
        // The runs behind an estimate, whose names have a slash, are no cases, and a student
        // has no hidden ones.
        if !case.contains('/') && !case.starts_with(HIDDEN_PREFIX) {
            add_lead(diagnostic, |flags| {
                format!("{} {flags}", self.of(problem, case))
            });
        }
    }

    fn line(&self, words: &[&str]) -> String {
        let seed = self.seed.to_string();
        let words = words
            .iter()
            .copied()
            .chain(["--seed", &seed])
            .chain(self.flags.iter().map(String::as_str));
        format!(
            "{} {}",
            self.command,
            shlex::try_join(words).unwrap_or_default()
        )
    }
}

/// Ends a diagnostic with the command that explains it, which `command` makes of the flags to add.
pub fn add_lead(diagnostic: &mut Diagnostic, command: impl FnOnce(&str) -> String) {
    if let Some(words) = diagnostic.lead.as_ref().map(Lead::flags) {
        let flags = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        diagnostic
            .notes
            .push(format!("look inside: {}", command(&flags)));
    }
}

/// Paragraphs, in colour: each distinct error once, and then each warning.
pub fn explain(outcome: &Outcome, replay: &Replay) -> Vec<String> {
    findings(outcome, replay).iter().map(paint).collect()
}

pub(super) fn findings(outcome: &Outcome, replay: &Replay) -> Vec<Diagnostic> {
    let mut accounts = accounts(outcome);
    accounts.sort_by_key(|it| it.errors.iter().map(|error| rank(error.kind)).min());
    let errors = accounts.iter().flat_map(|it| it.told(outcome, replay));
    errors.chain(distinct_warnings(outcome, replay)).collect()
}

/// A failing case that shows something which no case before it has.
struct Account<'a> {
    checked: &'a Checked,
    /// What is new in it.
    faults: Vec<Fault<'a>>,
    errors: Vec<&'a Diagnostic>,
    /// The later cases that fail in the same way.
    also_failing: Vec<&'a str>,
}

fn accounts(outcome: &Outcome) -> Vec<Account<'_>> {
    let mut accounts: Vec<Account<'_>> = Vec::new();
    for checked in outcome.failures() {
        let (known, faults): (Vec<_>, Vec<_>) = Fault::all_in(&checked.verdict)
            .into_iter()
            .partition(|fault| accounts.iter().any(|it| it.faults.contains(fault)));
        for account in &mut accounts {
            if known.iter().any(|fault| account.faults.contains(fault)) {
                account.also_failing.push(&checked.case);
            }
        }
        if !faults.is_empty() {
            let errors = checked.verdict.errors();
            accounts.push(Account {
                checked,
                errors: errors
                    .filter(|it| !known.contains(&Fault::of(it)))
                    .collect(),
                faults,
                also_failing: Vec::new(),
            });
        }
    }
    accounts
}

impl Account<'_> {
    fn told(&self, outcome: &Outcome, replay: &Replay) -> Vec<Diagnostic> {
        let mut shown: Vec<Diagnostic> = Vec::new();
        for &error in &self.errors {
            let is_echo = error.kind == Kind::Compile
                || shown.iter().any(|it| Fault::of(it) == Fault::of(error));
            if shown.len() < MOST_SHOWN || !is_echo {
                shown.push(error.clone());
            }
        }
        let hidden = self.errors.len() - shown.len();
        let Checked { case, verdict } = self.checked;
        if let Some(Diagnostic { notes, .. }) = shown.last_mut() {
            notes.extend((hidden > 0).then(|| format!("and {hidden} more errors")));
            if verdict.status != Status::CompileError {
                notes.push(format!("case {case}, seed {}", replay.seed));
                notes.extend(also_failing(&self.also_failing));
                let command = again(outcome, case, replay);
                notes.push(match case.starts_with(HIDDEN_PREFIX) {
                    true => format!("only the instructor can run this case again: {command}"),
                    false => format!("again: {command}"),
                });
            }
        }
        shown
            .iter_mut()
            .for_each(|it| replay.lead(it, outcome.problem, case));
        shown
    }
}

/// Only a grade makes the runs that are behind an estimate.
fn again(outcome: &Outcome, case: &str, replay: &Replay) -> String {
    let scored = case.split('/').next().unwrap_or(case);
    match outcome
        .rows
        .iter()
        .any(|it| it.estimated && it.case == scored)
    {
        true => replay.line(&["grade", outcome.problem]),
        false => replay.of(outcome.problem, case),
    }
}

/// The warnings of a forgiven case are all shown, and the first few of the rest.
fn distinct_warnings(outcome: &Outcome, replay: &Replay) -> Vec<Diagnostic> {
    let mut warnings: Vec<Diagnostic> = Vec::new();
    for Checked { case, verdict } in &outcome.checked {
        for warning in verdict.diagnostics.iter().filter(|it| !it.is_error()) {
            let is_new = warnings
                .iter()
                .all(|it| Fault::of(it) != Fault::of(warning));
            if is_new && (verdict.is_forgiven || warnings.len() < MOST_SHOWN) {
                let mut warning = warning.clone();
                replay.lead(&mut warning, outcome.problem, case);
                warnings.push(warning);
            }
        }
    }
    warnings
}

fn also_failing(cases: &[&str]) -> Option<String> {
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
