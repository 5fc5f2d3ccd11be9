//! Records the solutions' times on a card, and holds the estimates against them.

mod plot;
mod record;
mod summary;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use exercise::{Entry, EstimatePlan, Plan, REFERENCE, STUDENT, Selection};
use gpu_common::model::CardProfile;
use gpu_common::{Clock, CompilerChoice, Platform};
use grader::{Assignment, Timed};

use self::record::Record;
use self::summary::Comparison;

/// Which solutions and cases of which problems to measure or to compare.
pub struct Subjects<'a> {
    /// The problems.
    pub assignments: &'a [Assignment],
    /// The solutions besides the reference. With none, all are taken.
    pub solutions: &'a [String],
    /// The scored cases. With none, all are taken.
    pub cases: &'a [String],
    /// What compiles them.
    pub compiler: CompilerChoice,
}

impl Subjects<'_> {
    /// Times them on the card, and puts their times in the record in `file`.
    pub fn measure(&self, file: &Path) -> Result<()> {
        let card = Platform::from(self.compiler).open_card()?;
        let mut record = Record::for_card(file, &card.properties().name)?;
        for (assignment, case) in self.rows() {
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
            fs::write(file, record.to_json())
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(())
    }

    /// Estimates, for `card`, those that the record in `file` has times for.
    pub fn compare(&self, file: &Path, card: CardProfile) -> Result<Accuracy> {
        let record = Record::read(file)?;
        let mut plan = EstimatePlan::new(self.compiler, card, record.seed);
        let mut rows = Vec::new();
        for (assignment, case) in self.rows() {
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
            plan.hopeless = Some(assignment.rule.hopeless());
            let estimates = assignment.exercise.estimate(&entries, case, &plan)?.entries;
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
        Ok(Accuracy {
            card: record.card,
            rows,
        })
    }

    fn rows(&self) -> impl Iterator<Item = (&Assignment, &String)> {
        let all = self
            .assignments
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

/// Estimates, each beside the time that was measured.
pub struct Accuracy {
    card: String,
    rows: Vec<Comparison>,
}

impl Accuracy {
    /// The comparison as text, and whether the estimates are close enough.
    pub fn summary(&self) -> (String, bool) {
        summary::summarize(&self.rows)
    }

    /// The estimates against the measured times, as SVG.
    pub fn plot(&self) -> String {
        plot::draw(&self.rows, &self.card)
    }

    /// Every launch's estimate, as JSON.
    pub fn details(&self) -> Result<String> {
        Ok(serde_json::to_string(&self.rows)?)
    }
}
