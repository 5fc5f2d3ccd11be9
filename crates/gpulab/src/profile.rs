//! `gpulab profile`: where a solution's time goes, and what to do about it.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use exercise::cli::WRONG;
use gpu_common::text;
use grader::typical_case;
use inspect::{Summary, html, json, terminal};

use crate::card_profile;
use crate::options::{Options, how_to_start};
use crate::page::PageFlag;

#[derive(Args)]
#[command(mut_arg("names", |names| names.required(true).help("Parts or problems, such as `transpose`, `scan` or `scan/scan`")))]
pub(crate) struct Command {
    #[command(flatten)]
    options: Options,

    /// A scene, a size or a small case [default: the second scored case, or the only one]
    #[arg(long)]
    case: Option<String>,

    /// Estimate for the card that `calibrate` wrote this file on [default: an H100]
    #[arg(long, value_name = "FILE")]
    card_profile: Option<PathBuf>,

    #[command(flatten)]
    page: PageFlag,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let (options, flags) = (&self.options, &self.options.flags);
        let assignments = options.assignments_with(self.case.as_deref())?;
        let card_profile = card_profile::read(self.card_profile.as_deref())?;
        let mut examiner = options.examiner()?;
        (examiner.card_profile, examiner.illustrates) = (card_profile, self.page.is_wanted());
        flags.say(options.heading(&examiner));

        let mut summaries = Vec::new();
        for assignment in &assignments {
            let case = self.case.as_deref().unwrap_or(typical_case(assignment));
            let summary =
                Summary::of(examiner.profile(assignment, options.select(assignment), case)?);
            options
                .explain(&summary.profile.outcome, examiner.seed)
                .iter()
                .for_each(|text| flags.say(text));
            flags.say(terminal::describe(&summary));
            if let Some(file) = &summary.profile.outcome.not_started {
                flags.say(text::printable(&how_to_start(file)) + "\n");
            }
            summaries.push(summary);
        }

        if flags.json {
            anstream::println!("{}", json::report(&examiner, &summaries));
        }
        self.page.write(
            |it| flags.say(it),
            || {
                let title = format!("Profile: {}", options.names.join(", "));
                html::page(
                    &title,
                    &options.heading(&examiner),
                    &options.replay(examiner.seed),
                    &summaries,
                )
            },
        )?;
        Ok(if summaries.iter().all(Summary::is_sound) {
            ExitCode::SUCCESS
        } else {
            WRONG.into()
        })
    }
}
