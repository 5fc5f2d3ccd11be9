//! `gpulab accuracy`: records the solutions' times on a card, and holds the estimates against them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use exercise::cli::WRONG;
use gpu_common::CompilerChoice;
use maintainer::accuracy::Subjects;

use crate::{card_profile, course};

#[derive(Args)]
pub(crate) struct Command {
    #[command(subcommand)]
    action: Action,

    /// Parts or problems [default: all]
    #[arg(long = "only", value_name = "NAME", global = true)]
    names: Vec<String>,

    /// A rung's name, or a kernels folder beside the record: `fitted/NAME`, `held-out/NAME` [default: all]
    #[arg(long = "solution", value_name = "NAME", global = true)]
    solutions: Vec<String>,

    /// A scored case [default: all]
    #[arg(long = "case", value_name = "CASE", global = true)]
    cases: Vec<String>,

    #[arg(from_global)]
    compiler: CompilerChoice,
}

#[derive(Subcommand)]
enum Action {
    /// Time solutions on the card, and put their times in the record
    Measure { record: PathBuf },
    /// Estimate the record's rows; exits with 1 if they are not close enough
    Compare {
        record: PathBuf,
        /// The profile of the record's card [default: an H100]
        #[arg(long, value_name = "FILE")]
        card_profile: Option<PathBuf>,
        /// Draw the estimates against the measured times
        #[arg(long, value_name = "FILE.svg")]
        plot: Option<PathBuf>,
        /// Write every launch's estimate
        #[arg(long, value_name = "FILE.json")]
        details: Option<PathBuf>,
    },
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let subjects = Subjects {
            assignments: &course::pick(course::all(), &self.names)?,
            solutions: &self.solutions,
            cases: &self.cases,
            compiler: self.compiler,
        };
        match &self.action {
            Action::Measure { record } => subjects.measure(record).map(|()| ExitCode::SUCCESS),
            Action::Compare {
                record,
                card_profile,
                plot,
                details,
            } => {
                let card = card_profile::read(card_profile.as_deref())?;
                let accuracy = subjects.compare(record, card)?;
                if let Some(file) = plot {
                    write(file, &accuracy.plot())?;
                }
                if let Some(file) = details {
                    write(file, &accuracy.details()?)?;
                }
                let (text, is_close) = accuracy.summary();
                anstream::println!("{text}");
                Ok(if is_close {
                    ExitCode::SUCCESS
                } else {
                    WRONG.into()
                })
            }
        }
    }
}

fn write(file: &Path, text: &str) -> Result<()> {
    fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))
}
