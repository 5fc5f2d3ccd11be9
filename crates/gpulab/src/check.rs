//! `gpulab check`: correctness alone.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use exercise::cli::WRONG;
use grader::report::{Report, printed, summary};
use grader::{Outcome, Scope};

use crate::options::{Options, next_step};

#[derive(Args)]
pub(crate) struct Command {
    #[command(flatten)]
    options: Options,

    /// Run this case alone: one that a failure names, an element count, a size or a scene
    #[arg(long)]
    case: Option<String>,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let (options, flags) = (&self.options, &self.options.flags);
        let assignments = options.assignments_with(self.case.as_deref())?;
        let examiner = options.examiner()?;
        flags.say(options.heading(&examiner));

        let scope = self.case.as_deref().map_or(Scope::All, Scope::Case);
        let mut outcomes = Vec::new();
        for assignment in &assignments {
            let outcome = examiner.check(assignment, options.select(assignment), scope)?;
            printed(&outcome, self.case.is_some())
                .into_iter()
                .chain(options.explain(&outcome, examiner.seed))
                .for_each(|text| flags.say(text));
            for note in &outcome.notes {
                flags.say(format!("Note: {note}."));
            }
            flags.say(summary(&outcome));
            outcomes.push(outcome);
        }

        next_step(&outcomes)
            .into_iter()
            .for_each(|line| flags.say(line));
        if flags.json {
            anstream::println!(
                "{}",
                serde_json::to_string(&Report::new(
                    examiner.device_name(),
                    examiner.seed,
                    &outcomes
                ))?
            );
        }
        Ok(if outcomes.iter().all(Outcome::is_correct) {
            ExitCode::SUCCESS
        } else {
            WRONG.into()
        })
    }
}
