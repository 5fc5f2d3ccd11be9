//! `gpulab check`: correctness alone.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use exercise::cli::WRONG;
use gpu_common::text;
use grader::report::{Report, summary};
use grader::{Checked, Outcome, Scope};

use crate::options::{Options, next_step};

/// How much of a case's printing is shown, unless that case was asked for.
pub(crate) const PRINTED_LINES: usize = 5;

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
        let most_lines = if self.case.is_some() {
            usize::MAX
        } else {
            PRINTED_LINES
        };
        let mut outcomes = Vec::new();
        for assignment in &assignments {
            let outcome = examiner.check(assignment, options.select(assignment), scope)?;
            let printed = outcome
                .checked
                .iter()
                .filter_map(|checked| printed(checked, most_lines));
            printed
                .chain(options.explain(&outcome, examiner.seed))
                .for_each(|text| flags.say(text));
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

pub(crate) fn printed(Checked { case, verdict }: &Checked, most_lines: usize) -> Option<String> {
    let lines: Vec<&str> = verdict.printed.lines().collect();
    let (shown, hidden) = lines.split_at(lines.len().min(most_lines));
    let mut quoted: String = shown
        .iter()
        .map(|line| format!("  | {}\n", text::printable(line)))
        .collect();
    if !hidden.is_empty() {
        quoted += &format!(
            "  and {} more lines; --case {case} shows them\n",
            hidden.len()
        );
    }
    (!lines.is_empty()).then(|| format!("Case {case} printed:\n{quoted}"))
}
