//! The card's results, kept small: a digest of each exact column, and a sample of each approximate one.
//!
//! A fixture has a line for each kernel: its name, then a word for each column. Where the card's
//! debug build gave something else, the word is `optimised/debug`.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use crate::corpus::{Build, Column, path};

const HEADING: &str = "format 1";

/// A sample takes every 31st thread, which meets every edge case in each of the first two operands.
const SAMPLE_STRIDE: usize = 31;

pub(crate) struct Fixture(HashMap<String, Vec<String>>);

impl Fixture {
    pub(crate) fn read(topic: &str, build: Build) -> Self {
        let text = std::fs::read_to_string(path(&format!("fixtures/{topic}.txt"))).unwrap();
        let mut lines = text.lines();
        assert!(
            lines.next().is_some_and(|line| line.starts_with(HEADING)),
            "{topic}: an unknown format"
        );
        let of_build = |word: &str| match word.split_once('/') {
            Some((optimised, debug)) => if build == Build::Debug {
                debug
            } else {
                optimised
            }
            .to_owned(),
            None => word.to_owned(),
        };
        let kernels = lines.filter_map(|line| line.split_once(' '));
        Self(
            kernels
                .map(|(name, words)| (name.to_owned(), words.split(' ').map(of_build).collect()))
                .collect(),
        )
    }

    pub(crate) fn kernels(&self) -> usize {
        self.0.len()
    }

    /// The indices of the columns that disagree with the card's.
    pub(crate) fn disagreements(&self, kernel: &str, columns: &[Column]) -> Vec<usize> {
        let words = self
            .0
            .get(kernel)
            .filter(|words| words.len() == columns.len());
        let words = words.unwrap_or_else(|| {
            panic!("{kernel} has changed: record it as docs/contributor/agreement.md says")
        });
        (0..columns.len())
            .filter(|&index| !agrees(&columns[index], &words[index]))
            .collect()
    }
}

/// Writes a topic's fixture from each kernel's columns in the two builds.
pub(crate) fn write(topic: &str, origin: &str, kernels: &[(String, [Vec<Column>; 2])]) {
    let mut text = format!("{HEADING}, from {origin}\n");
    for (name, [optimised, debug]) in kernels {
        let both = optimised.iter().map(word).zip(debug.iter().map(word));
        let words: Vec<_> = both
            .map(|(a, b)| if a == b { a } else { format!("{a}/{b}") })
            .collect();
        text += &format!("{name} {}\n", words.join(" "));
    }
    std::fs::write(path(&format!("fixtures/{topic}.txt")), text).unwrap();
}

fn word(column: &Column) -> String {
    if !column.note.is_exact() {
        return sample(column)
            .map(|bits| format!("{bits:x}"))
            .collect::<Vec<_>>()
            .join(",");
    }
    let bytes: Vec<u8> = column
        .values
        .iter()
        .flat_map(|&bits| column.note.canonical(bits).to_le_bytes())
        .collect();
    Sha256::digest(bytes)[..6]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn agrees(column: &Column, recorded: &str) -> bool {
    if column.note.is_exact() {
        return word(column) == recorded;
    }
    let recorded: Vec<_> = recorded
        .split(',')
        .map(|bits| u64::from_str_radix(bits, 16).unwrap())
        .collect();
    recorded.len() == sample(column).count()
        && sample(column)
            .zip(recorded)
            .all(|(a, b)| column.note.agrees(a, b))
}

fn sample(column: &Column) -> impl Iterator<Item = u64> {
    column.values.iter().copied().step_by(SAMPLE_STRIDE)
}
