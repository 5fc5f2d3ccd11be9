//! The tuned solutions beside what they are held against, on one card in one run.

mod arrays;
mod libraries;
mod pairings;
mod row;
mod scenes;
mod transfers;

use anyhow::Result;
use exercise::Exercise;
use gpu_common::Device;

pub use self::row::{Row, tables};

/// Times each of `exercises` that has a peer.
pub fn compare(card: &Device, exercises: &[&dyn Exercise], seed: u32) -> Result<Vec<Row>> {
    let wants = |name| exercises.iter().any(|it| it.info().name == name);
    // The arrays come first, so that a missing nvcc is found before anything has been timed.
    let mut rows = arrays::compare(card, exercises, seed)?;
    if wants("saxpy") {
        rows.extend(transfers::compare(card, seed)?);
    }
    if wants("render") {
        rows.extend(scenes::compare(card, seed)?);
    }
    Ok(rows)
}
