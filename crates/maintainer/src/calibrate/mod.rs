//! Measures a card, for the profile that estimates are made from.

mod bench;
mod measure;

use anyhow::{Context, Result};
use gpu_common::Device;
use gpu_common::model::CardProfile;

/// Times the benchmarks on `card`. A profile that could not be read back is refused.
pub fn profile(card: &Device) -> Result<CardProfile> {
    let profile = measure::card(&bench::Bench::new(card)?)?;
    CardProfile::from_json(&profile.to_json())
        .map_err(anyhow::Error::msg)
        .context("the card's times were too unsteady for a profile; try again when it is idle")
}
