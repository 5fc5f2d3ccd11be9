//! `gpulab calibrate`: measures a card, and writes the profile that estimates are made from.

mod bench;
mod measure;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use gpu_common::model::CardProfile;
use gpu_common::{Device, text};

const MAX_PROFILE_BYTES: u64 = 1 << 20;

#[derive(Args)]
pub(crate) struct Command {
    /// The file to write, which must not exist yet [default: standard output]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let card = Device::card()
            .ok()
            .context("calibrating needs an NVIDIA card; `doctor` says why none was found")?;
        eprintln!(
            "Measuring {}; see that nothing else is using it.",
            card.properties().name
        );
        let profile = measure::card(&bench::Bench::new(&card)?)?.to_json();
        CardProfile::from_json(&profile)
            .map_err(anyhow::Error::msg)
            .context(
                "the card's times were too unsteady for a profile; try again when it is idle",
            )?;
        match &self.file {
            None => anstream::print!("{profile}"),
            Some(file) => {
                std::fs::File::create_new(file)
                    .and_then(|mut file| std::io::Write::write_all(&mut file, profile.as_bytes()))
                    .with_context(|| {
                        format!(
                            "cannot write {}; name a new file in a folder that exists",
                            file.display()
                        )
                    })?;
                eprintln!(
                    "To estimate for this card, give `grade` the flag --card-profile {}",
                    file.display()
                );
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Reads a profile that this command wrote. With no file, it is the one that ships.
pub(crate) fn read_profile(file: Option<&Path>) -> Result<CardProfile> {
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
