//! `gpulab nvcc`: what runs when a build under `gpulab exec` calls `nvcc`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use gpu_common::native::{Destination, Toolkit};

#[derive(Args)]
pub(crate) struct Command {
    /// Build for a card, and not for the simulator
    #[arg(long)]
    card: bool,

    /// The compute capability: 90 for 9.0
    capability: u32,

    /// nvcc's own arguments
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let destination = if self.card {
            Destination::Card(self.capability)
        } else {
            Destination::Simulator(self.capability)
        };
        Ok(Toolkit::get()?.nvcc(&self.arguments, destination)?.into())
    }
}
