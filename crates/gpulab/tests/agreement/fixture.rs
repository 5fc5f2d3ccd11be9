//! The card's outputs, kept small: a digest of each exact one, and a sample of each approximate one.
//!
//! The file has a line for each solution: its name, then `case=word` for each case.

use std::collections::HashMap;

use gpu_common::text;
use sha2::{Digest, Sha256};

use crate::run::{Output, TOLERANCE, difference};

/// Cargo runs a test in its crate's folder.
const FILE: &str = "tests/agreement/h100.txt";
const HEADING: &str = "format 1";
/// About this many values are kept of an approximate output.
const SAMPLE: usize = 32;

pub(crate) struct Fixture(HashMap<String, Vec<(String, String)>>);

impl Fixture {
    pub(crate) fn read() -> Self {
        let text = std::fs::read_to_string(FILE).unwrap();
        let (heading, lines) = text.split_once('\n').unwrap();
        assert!(heading.starts_with(HEADING), "{FILE}: an unknown format");
        let case = |word: &str| {
            let (case, word) = word.split_once('=').unwrap();
            (case.to_owned(), word.to_owned())
        };
        let solution = |line: &str| {
            let (name, cases) = line.split_once(' ').unwrap();
            (name.to_owned(), cases.split(' ').map(case).collect())
        };
        Self(lines.lines().map(solution).collect())
    }

    pub(crate) fn cases_of(&self, solution: &str) -> &[(String, String)] {
        self.0.get(solution).unwrap_or_else(|| {
            panic!("{solution} is new: record it as docs/contributor/agreement.md says")
        })
    }
}

pub(crate) fn write(origin: &str, solutions: &[(String, Vec<Output>)]) {
    let mut text = format!("{HEADING}, from {origin}\n");
    for (name, outputs) in solutions {
        let case = |output: &Output| format!(" {}={}", output.case, word(output));
        text += &format!("{name}{}\n", outputs.iter().map(case).collect::<String>());
    }
    std::fs::write(FILE, text).unwrap();
}

pub(crate) fn agrees(output: &Output, recorded: &str) -> bool {
    if output.is_exact {
        return word(output) == recorded;
    }
    let recorded: Vec<u32> = recorded
        .split(',')
        .map(|bits| u32::from_str_radix(bits, 16).unwrap())
        .collect();
    let is_close = |(ours, theirs)| difference(ours, theirs) <= TOLERANCE;
    recorded.len() == sample(output).count() && sample(output).zip(recorded).all(is_close)
}

fn word(output: &Output) -> String {
    if output.is_exact {
        let digest = Sha256::digest(bytemuck::cast_slice(&output.bits));
        return text::hex(&digest[..4]);
    }
    let values: Vec<String> = sample(output).map(|bits| format!("{bits:x}")).collect();
    values.join(",")
}

/// The stride is one more than a multiple of three, so red, green and blue take turns.
fn sample(output: &Output) -> impl Iterator<Item = u32> {
    let stride = output.bits.len() / SAMPLE / 3 * 3 + 1;
    output.bits.iter().copied().step_by(stride)
}

#[test]
fn a_changed_output_does_not_agree() {
    let output = |value: f32, is_exact| Output {
        case: String::new(),
        bits: vec![value.to_bits(); 300],
        is_exact,
    };
    let agrees_with_half =
        |value, is_exact| agrees(&output(value, is_exact), &word(&output(0.5, is_exact)));
    let next = 0.5_f32.next_up();
    assert!(agrees_with_half(0.5, true) && !agrees_with_half(next, true));
    assert!(agrees_with_half(next, false));
    assert!(!agrees_with_half(0.5 + 2.0 * TOLERANCE, false) && !agrees_with_half(f32::NAN, false));
}
