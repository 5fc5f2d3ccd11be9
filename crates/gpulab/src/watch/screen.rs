//! What `watch` draws. On a terminal each save starts a clean screen; anywhere else it is a log.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use exercise::cli::command_name;
use exercise::{Exercise, Status};
use grader::Outcome;

use super::progress::{Progress, Standing};
use crate::hint;
use crate::options::Options;

const CLEAR: &str = "\x1b[H\x1b[2J";
const PROBLEMS_A_LINE: usize = 4;

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();

pub(super) struct Screen<'a>(pub(super) &'a Options);

impl Screen<'_> {
    pub(super) fn clear(&self) {
        let is_terminal = !self.0.flags.json && io::stdout().is_terminal();
        self.say(if is_terminal { CLEAR } else { "" });
    }

    pub(super) fn show_start(&self, problem: &str) {
        self.say(format_args!("Checking {problem}"));
    }

    pub(super) fn show_outcome(
        &self,
        exercise: &dyn Exercise,
        outcome: &Outcome,
        seed: u32,
        took: Duration,
    ) {
        if let Some(file) = &outcome.not_started {
            let (problem, file) = (outcome.problem, file.display());
            let edit = match hint::handout(exercise) {
                Some(page) => format!("Read {}\nand then edit", page.display()),
                None => "Edit".to_owned(),
            };
            return self.say(format_args!("{problem}: not started. {edit} {file}\n"));
        }
        let printed = grader::report::printed(outcome, false);
        for paragraph in printed.into_iter().chain(self.0.explain(outcome, seed)) {
            self.say(paragraph);
        }
        let style = if outcome.is_correct() { GOOD } else { BAD }.bold();
        let (verdict, seconds) = (verdict(outcome), took.as_secs_f64());
        self.say(format_args!("{style}{verdict}{style:#} ({seconds:.1} s)\n"));
    }

    /// This comes last, so that it stays in view under a long list of errors.
    pub(super) fn show_progress(&self, progress: &Progress) {
        let cells = progress.standings().enumerate();
        let cells: Vec<String> = cells
            .map(|(index, problem)| cell(problem, index == progress.current()))
            .collect();
        let passed = progress
            .standings()
            .filter(|&(_, it)| it == Standing::Passed)
            .count();
        if passed == cells.len() {
            self.say(format_args!(
                "Everything passes. For times and scores: {} grade\n",
                command_name()
            ));
        }
        self.say(format_args!("Passed: {passed} of {}", cells.len()));
        for line in cells.chunks(PROBLEMS_A_LINE) {
            self.say(line.concat().trim_end());
        }
        self.show_keys();
    }

    pub(super) fn show_keys(&self) {
        self.say("\nWaiting for a save. Or type h (hint), n (next) or q (quit), then Enter.");
    }

    pub(super) fn show_hint(&self, exercise: &dyn Exercise, index: usize) {
        match hint::hints(exercise).get(index) {
            Some(hint) => self.say(format_args!("{hint}\n")),
            None => self.say(hint::no_more(exercise)),
        }
    }

    fn say(&self, line: impl Display) {
        self.0.flags.say(line);
    }
}

fn verdict(outcome: &Outcome) -> String {
    let problem = outcome.problem;
    match outcome
        .failures()
        .next()
        .map(|it| (it.verdict.status, &it.case))
    {
        None | Some((Status::CompileError, _)) => grader::report::summary(outcome),
        Some((Status::Unsupported, _)) => {
            format!("{problem}: this needs a card; watch with --device gpu")
        }
        Some((status, case)) => format!("{problem}: {status} on case {case}"),
    }
}

fn cell((name, standing): (&str, Standing), is_current: bool) -> String {
    let (mark, style) = match standing {
        Standing::NotStarted => (' ', Style::new()),
        Standing::Unchecked => ('?', Style::new()),
        Standing::Failing => ('!', BAD),
        Standing::Passed => ('x', GOOD),
    };
    let (arrow, style) = if is_current {
        ('>', style.bold())
    } else {
        (' ', style)
    };
    format!("{arrow}{style}[{mark}]{style:#} {name:15}")
}
