//! `gpulab accuracy`: records the solutions' times on a card, and holds the estimates against them.

mod plot;
mod record;
mod summary;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use exercise::cli::WRONG;
use exercise::{Entry, Forecast, Plan, REFERENCE, STUDENT, Selection};
use gpu_common::{Clock, Device};
use grader::Assignment;

use self::record::{Record, Timed};
use self::summary::Comparison;
use crate::{calibrate, course};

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
        let assignments = course::pick(course::all(), &self.names)?;
        match &self.action {
            Action::Measure { record } => self
                .measure(&assignments, record)
                .map(|()| ExitCode::SUCCESS),
            Action::Compare {
                record: file,
                card_profile,
                plot,
                details,
            } => {
                let record = Record::read(file)?;
                let forecast = Forecast::new(
                    calibrate::read_profile(card_profile.as_deref())?,
                    record.seed,
                );
                let rows = self.compare(&assignments, &record, file, forecast)?;
                if let Some(file) = plot {
                    write(file, &plot::draw(&rows, &record.card))?;
                }
                if let Some(file) = details {
                    write(file, &serde_json::to_string(&rows)?)?;
                }
                let (text, is_close) = summary::summarize(&rows);
                anstream::println!("{text}");
                Ok(if is_close {
                    ExitCode::SUCCESS
                } else {
                    WRONG.into()
                })
            }
        }
    }

    fn measure(&self, assignments: &[Assignment], file: &Path) -> Result<()> {
        let card = Device::card()?;
        let mut record = Record::for_card(file, &card.properties().name)?;
        for (assignment, case) in self.rows(assignments) {
            let exercise = assignment.exercise;
            let rungs = exercise
                .solution_names()
                .into_iter()
                .filter(|name| !exercise.is_meant_to_fail(name));
            let names = rungs
                .map(str::to_owned)
                .chain(record::solutions_beside(file));
            let (names, entries) = self.entries(assignment, names, file)?;
            let measurement =
                exercise.time(&card, &entries, case, Plan::new(Clock::Host, record.seed))?;
            for (solution, result) in names.into_iter().zip(measurement.entries) {
                match result {
                    (Some(timing), Some(verdict)) if verdict.is_correct() => {
                        let (problem, case) = (assignment.name().to_owned(), case.clone());
                        record.put(Timed {
                            problem,
                            solution,
                            case,
                            ms: timing.ms,
                        });
                    }
                    _ => eprintln!(
                        "{solution} fails {} on {case}, and is left out",
                        assignment.name()
                    ),
                }
            }
            write(file, &record.to_json())?;
        }
        Ok(())
    }

    fn compare(
        &self,
        assignments: &[Assignment],
        record: &Record,
        file: &Path,
        mut forecast: Forecast,
    ) -> Result<Vec<Comparison>> {
        let mut rows = Vec::new();
        for (assignment, case) in self.rows(assignments) {
            let timed = || {
                record
                    .rows
                    .iter()
                    .filter(|it| it.problem == assignment.name() && it.case == *case)
            };
            let measured = |solution: &str| timed().find(|it| it.solution == solution);
            let Some(reference) = measured(REFERENCE) else {
                continue;
            };
            let (names, entries) =
                self.entries(assignment, timed().map(|it| it.solution.clone()), file)?;
            forecast.hopeless = Some(assignment.rule.hopeless());
            let estimates = assignment
                .exercise
                .estimate(&entries, case, &forecast)?
                .entries;
            for (timed, estimate) in names
                .iter()
                .filter_map(|name| measured(name))
                .zip(&estimates)
            {
                let (Ok(estimate), Ok(pace)) = (estimate, &estimates[0]) else {
                    bail!(
                        "{} has no estimate for {} on {case}: {estimate:?}",
                        timed.solution,
                        timed.problem
                    );
                };
                rows.push(Comparison::new(
                    assignment.rule,
                    (timed, estimate),
                    (reference, pace),
                ));
            }
        }
        if rows.is_empty() {
            bail!("{} has no such rows", file.display());
        }
        Ok(rows)
    }

    fn rows<'a>(
        &self,
        assignments: &'a [Assignment],
    ) -> impl Iterator<Item = (&'a Assignment, &'a String)> {
        let all = assignments
            .iter()
            .flat_map(|it| it.cases.iter().map(move |case| (it, case)));
        all.filter(|(_, case)| self.cases.is_empty() || self.cases.contains(case))
    }

    /// The reference, and then those of `names` that were asked for and that solve this problem.
    fn entries(
        &self,
        assignment: &Assignment,
        names: impl Iterator<Item = String>,
        record: &Path,
    ) -> Result<(Vec<String>, Vec<Entry>)> {
        let is_wanted = |name: &String| {
            name != REFERENCE && (self.solutions.is_empty() || self.solutions.contains(name))
        };
        let mut found = Vec::new();
        for name in [REFERENCE.to_owned()]
            .into_iter()
            .chain(names.filter(is_wanted))
        {
            let solution = if record::is_beside(&name) {
                STUDENT
            } else {
                &name
            };
            if let Selection::Entry(entry) = assignment
                .exercise
                .select(solution, &record.with_file_name(&name))?
            {
                found.push((name, entry));
            }
        }
        Ok(found.into_iter().unzip())
    }
}

fn write(file: &Path, text: &str) -> Result<()> {
    fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))
}
