//! Reads the file that `--card-profile` names.

use std::path::Path;

use anyhow::Result;
use gpu_common::model::CardProfile;
use gpu_common::text;

const MAX_PROFILE_BYTES: u64 = 1 << 20;

/// Reads a profile that `calibrate` wrote. With no file, it is the one that ships.
pub(crate) fn read(file: Option<&Path>) -> Result<CardProfile> {
    let Some(file) = file else {
        return Ok(CardProfile::h100());
    };
    let profile = text::read(file, MAX_PROFILE_BYTES)
        .map_err(|error| error.to_string())
        .and_then(|json| CardProfile::from_json(&json));
    profile.map_err(|reason| {
        let file = file.display();
        anyhow::anyhow!(
            "cannot use {file} as a card profile: {reason}; `gpulab calibrate FILE` writes one"
        )
    })
}
