//! `gpulab check`: correctness alone, and a look inside a case.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use exercise::cli::WRONG;
use exercise::{Selection, Status};
use gpu_common::trace::Question;
use grader::report::{Report, printed, summary};
use grader::{Assignment, Checked, Examiner, Outcome, Scope};

use crate::options::{Options, next_step};
use crate::question::QuestionFlags;

#[derive(Args)]
pub(crate) struct Command {
    #[command(flatten)]
    options: Options,

    /// Run this case alone: one that a failure names, an element count, a size or a scene
    #[arg(long)]
    case: Option<String>,

    #[command(flatten)]
    inside: QuestionFlags,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let (options, flags) = (&self.options, &self.options.flags);
        let assignments = options.assignments_with(self.case.as_deref())?;
        let (mut examiner, question) = (options.examiner()?, self.inside.question());
        if question.is_some() {
            examiner = examiner.without_card();
        }
        flags.say(options.heading(&examiner));

        let every = if question.is_some() {
            Scope::UntilFailure
        } else {
            Scope::All
        };
        let scope = self.case.as_deref().map_or(every, Scope::Case);
        let mut outcomes = Vec::new();
        let check =
            |examiner: &Examiner, it: &Assignment| examiner.check(it, options.select(it), scope);
        examiner.side_by_side(&assignments, check, |outcome| {
            printed(&outcome, self.case.is_some())
                .into_iter()
                .chain(options.explain(&outcome, examiner.seed))
                .for_each(|text| flags.say(text));
            for note in &outcome.notes {
                flags.say(format!("Note: {note}."));
            }
            flags.say(summary(&outcome));
            outcomes.push(outcome);
        })?;

        next_step(&outcomes)
            .into_iter()
            .for_each(|line| flags.say(line));
        if let Some(question) = &question {
            self.look_inside(&examiner, &assignments, &outcomes, question)?;
        }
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

    /// Follows the first failing case. With none, it takes one of middling size.
    fn look_inside(
        &self,
        examiner: &Examiner,
        assignments: &[Assignment],
        outcomes: &[Outcome],
        question: &Question,
    ) -> Result<()> {
        let options = &self.options;
        let started = assignments
            .iter()
            .zip(outcomes)
            .filter(|(_, it)| it.not_started.is_none());
        // `scan` names both a part and one of its problems.
        let is_named = |it: &Assignment| options.names.iter().any(|name| name == it.name());
        let Some((assignment, outcome)) =
            started.min_by_key(|(it, outcome)| (!is_named(it), outcome.is_correct()))
        else {
            return Ok(());
        };
        let checked = outcome
            .failures()
            .next()
            .or(outcome.checked.get(outcome.checked.len() / 2));
        let runs = |it: &&Checked| it.verdict.status != Status::CompileError;
        let (Some(checked), Ok(Selection::Entry(entry))) =
            (checked.filter(runs), options.select(assignment))
        else {
            return Ok(());
        };
        let answer = examiner.explain(assignment, entry, checked, question)?;
        let subject = format!("{}, case {}", assignment.name(), checked.case);
        options.flags.say(format!("\nInside {subject}:"));
        self.inside
            .tell(&subject, &answer, |it| options.flags.say(it))
    }
}
