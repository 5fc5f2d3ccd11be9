//! The file of times that were measured on a card.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gpu_common::text;
use grader::Timed;
use serde::Deserialize;

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;
/// Two folders beside a record hold more solutions than the course has: those that the model was
/// settled with, and those that were written after it.
const FITTED: &str = "fitted";
const HELD_OUT: &str = "held-out";

#[derive(Deserialize)]
pub(super) struct Record {
    format: u32,
    pub(super) card: String,
    pub(super) seed: u32,
    pub(super) rows: Vec<Timed>,
}

impl Record {
    pub(super) fn read(file: &Path) -> Result<Self> {
        let parse = || -> Result<Self> { Ok(serde_json::from_str(&text::read(file, MAX_BYTES)?)?) };
        let record = parse().with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(
            record.format == FORMAT,
            "{} has format {}, and this release reads format {FORMAT}",
            file.display(),
            record.format
        );
        Ok(record)
    }

    /// The record in `file`, which must be this card's, or else an empty one.
    pub(super) fn for_card(file: &Path, card: &str) -> Result<Self> {
        if !file.exists() {
            return Ok(Self {
                format: FORMAT,
                card: card.to_owned(),
                seed: 1,
                rows: Vec::new(),
            });
        }
        let record = Self::read(file)?;
        ensure!(
            record.card == card,
            "{} holds the times of another card, {}; name a new file",
            file.display(),
            record.card
        );
        Ok(record)
    }

    /// Adds a time, in place of any that was there for the same run.
    pub(super) fn put(&mut self, new: Timed) {
        let is_same = |old: &&mut Timed| {
            (&old.problem, &old.solution, &old.case) == (&new.problem, &new.solution, &new.case)
        };
        match self.rows.iter_mut().find(is_same) {
            Some(old) => *old = new,
            None => self.rows.push(new),
        }
    }

    /// One row a line, so that a change reads well.
    pub(super) fn to_json(&self) -> String {
        let row = |row| {
            format!(
                "  {}",
                serde_json::to_string(row).expect("a row is plain data")
            )
        };
        let rows: Vec<String> = self.rows.iter().map(row).collect();
        let (card, seed) = (serde_json::Value::from(self.card.as_str()), self.seed);
        format!(
            "{{\"format\": {FORMAT}, \"card\": {card}, \"seed\": {seed}, \"rows\": [\n{}\n]}}\n",
            rows.join(",\n")
        )
    }
}

pub(super) fn is_held_out(solution: &str) -> bool {
    Path::new(solution).starts_with(HELD_OUT)
}

/// Whether this names a kernels folder beside the record, and not one of the course's solutions.
pub(super) fn is_beside(solution: &str) -> bool {
    is_held_out(solution) || Path::new(solution).starts_with(FITTED)
}

/// The names of the solutions beside a record.
pub(super) fn solutions_beside(record: &Path) -> Vec<String> {
    let within = |set: &'static str| {
        let folders = fs::read_dir(record.with_file_name(set))
            .into_iter()
            .flatten()
            .flatten();
        folders.map(move |it| format!("{set}/{}", it.file_name().display()))
    };
    let mut names: Vec<String> = within(FITTED).chain(within(HELD_OUT)).collect();
    names.sort();
    names
}
