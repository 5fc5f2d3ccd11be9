//! `gpulab peers`: the tuned solutions beside what they are held against, on one card in one run.

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use gpu_common::{CompilerChoice, Platform};
use maintainer::peers::{self, Row};

use crate::course;

#[derive(Args)]
pub(crate) struct Command {
    /// Parts or problems, such as `render`, `scan` or `scan/scan` [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,

    /// The seed of the random inputs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,

    /// Print JSON alone on standard output, and all else on standard error
    #[arg(long)]
    json: bool,

    #[arg(from_global)]
    compiler: CompilerChoice,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let picked = course::pick(course::all(), &self.names)?;
        let exercises: Vec<_> = picked.iter().map(|it| it.exercise).collect();
        let card = Platform::from(self.compiler).open_card().ok().context("`peers` compares real times, so it needs an NVIDIA card; `doctor` says why none was found")?;

        let rows = peers::compare(&card, &exercises, self.seed)?;
        self.print(&card.properties().name, &rows);
        Ok(ExitCode::SUCCESS)
    }

    fn print(&self, device: &str, rows: &[Row]) {
        let report = format!(
            "Device: {device}. Seed: {}.\n\n{}",
            self.seed,
            peers::tables(rows)
        );
        if self.json {
            eprintln!("{report}");
            anstream::println!(
                "{}",
                serde_json::json!({"format": 1, "device": device, "seed": self.seed, "rows": rows})
            );
        } else {
            anstream::println!("{report}");
        }
    }
}
