//! Tells one fault from another, across the cases that show it.

use exercise::Verdict;
use gpu_common::{Diagnostic, Kind};

/// The kinds of error, from those that stop a program to those that only spoil its answer.
const BY_SERIOUSNESS: [Kind; 15] = [
    Kind::Compile,
    Kind::Signature,
    Kind::Crash,
    Kind::Hang,
    Kind::Timeout,
    Kind::Launch,
    Kind::Memory,
    Kind::Host,
    Kind::OutOfBounds,
    Kind::Misaligned,
    Kind::Barrier,
    Kind::Race,
    Kind::Uninitialized,
    Kind::Assert,
    Kind::Output,
];

/// What stays the same when one mistake shows in several cases.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Fault<'a> {
    /// A finding of one kind, at a line of a file.
    At(Kind, &'a str, u32),
    /// An error with no line, known by its words without their numbers.
    Worded(Kind, String),
    /// A wrong output.
    Output,
}

impl<'a> Fault<'a> {
    pub(crate) fn of(diagnostic: &'a Diagnostic) -> Self {
        let words = || diagnostic.message.matches(char::is_alphabetic).collect();
        match (diagnostic.kind, diagnostic.places.first()) {
            (Kind::Output, _) => Self::Output,
            (kind, Some(place)) => Self::At(kind, &place.file, place.line),
            (kind, None) => Self::Worded(kind, words()),
        }
    }

    /// Why a case failed. A wrong output is a fault of its own only where nothing else explains it.
    pub(crate) fn all_in(verdict: &'a Verdict) -> Vec<Self> {
        let mut faults: Vec<Self> = verdict.errors().map(Self::of).collect();
        if faults.iter().any(|fault| *fault != Self::Output) {
            faults.retain(|fault| *fault != Self::Output);
        }
        faults
    }
}

/// Sorts the most serious kind first.
pub(crate) fn rank(kind: Kind) -> usize {
    let place = BY_SERIOUSNESS.iter().position(|&it| it == kind);
    place.unwrap_or(BY_SERIOUSNESS.len())
}
