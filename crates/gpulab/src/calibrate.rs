//! `gpulab calibrate`: measures a card, and writes the profile that estimates are made from.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use gpu_common::{CompilerChoice, Platform};

#[derive(Args)]
pub(crate) struct Command {
    /// The file to write, which must not exist yet [default: standard output]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,

    #[arg(from_global)]
    compiler: CompilerChoice,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let card = Platform::from(self.compiler)
            .open_card()
            .ok()
            .context("calibrating needs an NVIDIA card; `doctor` says why none was found")?;
        eprintln!(
            "Measuring {}; see that nothing else is using it.",
            card.properties().name
        );
        let profile = maintainer::calibrate::profile(&card)?.to_json();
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
