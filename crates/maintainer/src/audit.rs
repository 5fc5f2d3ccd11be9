//! Proves the grader both ways. Right work passes, and wrong work fails.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use exercise::{Entry, REFERENCE, Selection, Status, Verdict};
use gpu_common::{CompilerChoice, Diagnostic};
use grader::{Assignment, Examiner, Outcome, Scope};
use serde::Serialize;

use crate::fault::Fault;

/// One claim about the grader, and whether it held.
#[derive(Serialize)]
pub struct Proof {
    problem: &'static str,
    subject: String,
    /// Whether it held.
    pub holds: bool,
    seen: String,
    /// What was reported, if the claim failed.
    #[serde(skip)]
    errors: Vec<Diagnostic>,
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.holds { "ok" } else { "FAILED" };
        write!(
            f,
            "{mark:6} {}: {}: {}",
            self.problem, self.subject, self.seen
        )?;
        self.errors
            .iter()
            .try_for_each(|error| write!(f, "\n{error}"))
    }
}

/// The audit of one problem.
pub struct Audit<'a> {
    /// What is being audited.
    pub examiner: Examiner,
    /// The problem.
    pub assignment: &'a Assignment,
    /// Is given each proof as soon as it is made.
    pub conclude: &'a mut dyn FnMut(Proof),
}

impl Audit<'_> {
    /// Whether the compiler is clang, and the problem needs what only NVRTC has.
    pub fn needs_nvrtc(&self) -> Result<bool> {
        if self.examiner.platform().compiler.settle()? != CompilerChoice::Clang {
            return Ok(false);
        }
        let exercise = self.assignment.exercise;
        let Some(case) = exercise.awkward_case_names().into_iter().next() else {
            return Ok(false);
        };
        let outcome = self.check(exercise.entry(REFERENCE)?, Scope::Case(&case))?;
        let mut errors = outcome.failures().flat_map(|it| it.verdict.errors());
        Ok(errors.any(|it| it.message.contains("needs NVRTC")))
    }

    /// Checks every solution, the starter, and those of `faults` that are this problem's.
    pub fn everything(&mut self, faults: &[Fault]) -> Result<()> {
        let exercise = self.assignment.exercise;
        for solution in exercise.solution_names() {
            let outcome = self.check(exercise.entry(solution)?, Scope::UntilFailure)?;
            let wanted = if exercise.is_meant_to_fail(solution) {
                Status::Wrong
            } else {
                Status::Correct
            };
            self.prove(
                format!("solution {solution}"),
                status(&outcome) == wanted,
                seen(&outcome),
                &outcome,
            );
        }

        let outcome = self.check(exercise.starter_entry()?, Scope::UntilFailure)?;
        self.prove(
            "the starter".to_owned(),
            status(&outcome) == Status::Wrong,
            seen(&outcome),
            &outcome,
        );

        let name = self.assignment.name();
        faults
            .iter()
            .filter(|fault| fault.problem == name)
            .try_for_each(|fault| self.fault(fault))
    }

    /// Grading runs the simulator and then the card. What a card alone sees is shown for interest.
    fn fault(&mut self, fault: &Fault) -> Result<()> {
        let entry = fault.plant(self.assignment.exercise)?;
        let examiner = if fault.could_hang {
            self.examiner.without_card()
        } else {
            self.examiner.clone()
        };
        let outcome = examiner.check(
            self.assignment,
            Ok(Selection::Entry(entry.clone())),
            Scope::Case(&fault.case),
        )?;
        let verdict = &outcome.checked[0].verdict;

        let mut seen = seen(&outcome);
        if examiner.has_card() && !verdict.could_hang_a_card() {
            let alone = self.check(entry, Scope::OnCardAlone(&fault.case))?;
            seen += if alone.is_correct() {
                "; a card alone misses it"
            } else {
                "; a card alone sees it"
            };
        }
        self.prove(
            fault.name.clone(),
            fault.is_explained_by(verdict),
            seen,
            &outcome,
        );
        Ok(())
    }

    /// Checks one solution on the small cases, under this many consecutive seeds.
    pub fn many_seeds(&mut self, solution: &str, kernels: &Path, seeds: u32) -> Result<()> {
        for _ in 0..seeds {
            let outcome = self.examiner.check(
                self.assignment,
                self.assignment.exercise.select(solution, kernels),
                Scope::UntilFailure,
            )?;
            self.prove(
                format!("{solution}, seed {}", self.examiner.seed),
                outcome.is_correct(),
                seen(&outcome),
                &outcome,
            );
            self.examiner.seed = self.examiner.seed.wrapping_add(1);
        }
        Ok(())
    }

    fn check(&self, entry: Entry, scope: Scope<'_>) -> Result<Outcome> {
        Ok(self
            .examiner
            .check(self.assignment, Ok(Selection::Entry(entry)), scope)?)
    }

    fn prove(&mut self, subject: String, holds: bool, seen: String, outcome: &Outcome) {
        let errors = outcome
            .failures()
            .flat_map(|checked| checked.verdict.errors());
        (self.conclude)(Proof {
            problem: self.assignment.name(),
            subject,
            holds,
            seen,
            errors: errors.filter(|_| !holds).cloned().collect(),
        });
    }
}

fn status(outcome: &Outcome) -> Status {
    outcome
        .failures()
        .next()
        .map_or(Status::Correct, |first| first.verdict.status)
}

/// Such as `race, output in case n33`.
fn seen(outcome: &Outcome) -> String {
    match outcome.failures().next() {
        Some(first) => format!("{} in case {}", kinds(&first.verdict), first.case),
        None => format!("correct on {} cases", outcome.checked.len()),
    }
}

fn kinds(verdict: &Verdict) -> String {
    let mut kinds: Vec<String> = verdict
        .errors()
        .map(|error| error.kind.to_string())
        .collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds.join(", ")
}
