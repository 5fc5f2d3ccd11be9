//! Decides which cases a solution is put through, and on which device.

mod sitting;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use exercise::cli::DeviceChoice;
use exercise::{Entry, Selection, Status, Verdict};
use gpu_common::model::CardProfile;
use gpu_common::{Card, CompilerChoice, Error, Platform, Result};

use crate::worker::{Reply, Request, Supervisor};
use crate::{Assignment, Checked, Outcome, Policy, Row, estimated, marks, profile, timed};

pub(crate) use self::sitting::{Sitting, is_fit_for_a_card};

/// Checks and grades solutions. Each problem gets a worker process of its own.
#[derive(Clone)]
pub struct Examiner {
    compiler: CompilerChoice,
    /// The card's name and description, if one is to be used.
    card: Option<(String, Card)>,
    /// The seed of every input.
    pub seed: u32,
    /// Penalties and limits.
    pub policy: Policy,
    /// The card that times are estimated for, when there is none to measure them on.
    pub card_profile: CardProfile,
    /// Where to write the pictures of a problem's first wrong image.
    pub pictures: Option<PathBuf>,
    /// Whether outcomes are to have what a page shows: pictures, and the source with its counters.
    pub illustrates: bool,
    /// Whether to draw a progress bar, when standard error is a terminal.
    pub show_progress: bool,
    /// Set this from another thread, and the running case ends at once as a `timeout`.
    pub abandon: Arc<AtomicBool>,
}

/// Which cases a check runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope<'a> {
    /// The small cases, and the scored sizes too if there is a card.
    All,
    /// The small cases, up to the first that fails.
    UntilFailure,
    /// This case alone.
    Case(&'a str),
    /// This case on the card, without the simulator's first look. It must not be able to hang.
    OnCardAlone(&'a str),
}

impl Examiner {
    /// Makes sure of the compiler, and looks for a card.
    pub fn new(device: DeviceChoice, compiler: CompilerChoice, seed: u32) -> Result<Self> {
        // A fetch is done here, where its progress shows and no case's time limit runs.
        let compiler = compiler.settle()?;
        let policy = Policy::default();
        let card = match device {
            DeviceChoice::Sim => None,
            _ => match Supervisor::default()
                .ask(&Request::FindCard(compiler.into()), policy.time_limit)?
            {
                Reply::Card(Ok(card)) => Some(card),
                Reply::Card(Err(_)) if device == DeviceChoice::Auto => None,
                Reply::Card(Err(reason)) => return Err(Error::NoCard(reason)),
                _ => {
                    return Err(Error::Setup(
                        "the NVIDIA driver does not answer; check `nvidia-smi`".to_owned(),
                    ));
                }
            },
        };
        Ok(Self {
            compiler,
            card,
            seed,
            policy,
            card_profile: CardProfile::h100(),
            pictures: None,
            illustrates: false,
            show_progress: true,
            abandon: Arc::default(),
        })
    }

    /// The card's name, or `simulator`.
    pub fn device_name(&self) -> &str {
        self.card.as_ref().map_or("simulator", |(name, _)| name)
    }

    /// The compiler, and the card that the simulator stands for: the one in use, or else the profile's.
    pub fn platform(&self) -> Platform {
        let in_use = self.card.as_ref().map(|(_, card)| *card);
        Platform {
            compiler: self.compiler,
            card: in_use.unwrap_or_else(|| self.card_profile.card()),
        }
    }

    /// Whether a card is in use.
    pub fn has_card(&self) -> bool {
        self.card.is_some()
    }

    /// The same examiner, on the simulator alone.
    pub fn without_card(&self) -> Self {
        Self {
            card: None,
            ..self.clone()
        }
    }

    /// Whether a grade's times and scores are estimates.
    fn estimates(&self) -> bool {
        !self.has_card() && !self.policy.correctness_alone
    }

    /// Checks correctness alone. `selection` is what [`exercise::Exercise`]'s `select` gave.
    pub fn check(
        &self,
        assignment: &Assignment,
        selection: Result<Selection>,
        scope: Scope<'_>,
    ) -> Result<Outcome> {
        let entry = match entry_or_outcome(assignment, selection)? {
            Ok(entry) => entry,
            Err(outcome) => return Ok(outcome),
        };
        let mut sitting = Sitting::new(self, assignment, entry);
        match scope {
            Scope::Case(case) => sitting.check_one(case)?,
            Scope::OnCardAlone(case) => sitting.check_on_card(case)?,
            Scope::UntilFailure => sitting.check_small(|verdict| !verdict.is_correct())?,
            Scope::All => {
                sitting.check_small(|verdict| {
                    matches!(verdict.status, Status::Timeout | Status::CompileError)
                })?;
                for case in &assignment.cases {
                    if sitting.may_run_full_size(case) {
                        sitting.check_one(case)?;
                    }
                }
            }
        }
        let row = |checked: &Checked| Row::new(assignment.name(), &checked.case, &checked.verdict);
        let rows = sitting.checked.iter().map(row).collect();
        Ok(Outcome {
            rows,
            checked: sitting.checked,
            ..blank(assignment)
        })
    }

    /// Checks, times and scores.
    pub fn grade(&self, assignment: &Assignment, selection: Result<Selection>) -> Result<Outcome> {
        let entry = match entry_or_outcome(assignment, selection)? {
            Ok(entry) => entry,
            Err(outcome) => return Ok(marks::nothing_ran(assignment, outcome)),
        };
        let mut sitting = Sitting::new(self, assignment, entry);
        // One awkward failure settles the penalty, so the rest need not be waited for.
        for case in assignment.exercise.awkward_case_names() {
            if !matches!(
                sitting.check_on_both(&case)?.status,
                Status::Correct | Status::Unsupported
            ) {
                break;
            }
        }
        let mut times = Vec::new();
        for case in &assignment.cases {
            sitting.check_miniature(case)?;
            let time = if self.estimates() {
                Some(estimated::estimate(&mut sitting, case))
            } else {
                sitting
                    .may_run_full_size(case)
                    .then(|| timed::measure(&mut sitting, case))
            };
            times.push(time.transpose()?);
        }
        let outcome = Outcome {
            listing: self.illustrates.then(|| profile::listing(&mut sitting)),
            checked: sitting.checked,
            ..blank(assignment)
        };
        Ok(marks::award(assignment, &self.policy, outcome, &times))
    }
}

fn blank(assignment: &Assignment) -> Outcome {
    let (problem, layout) = (assignment.name(), assignment.layout);
    Outcome {
        problem,
        layout,
        not_started: None,
        checked: Vec::new(),
        rows: Vec::new(),
        notes: Vec::new(),
        listing: None,
    }
}

/// The entry, or the outcome of having none to run.
fn entry_or_outcome(
    assignment: &Assignment,
    selection: Result<Selection>,
) -> Result<Result<Entry, Outcome>> {
    let mut outcome = blank(assignment);
    let verdict = match selection {
        Ok(Selection::Entry(entry)) => return Ok(Ok(entry)),
        Ok(Selection::NotStarted(file)) => {
            outcome.not_started = Some(file);
            Verdict::failed(Status::NotStarted, Vec::new())
        }
        Err(error) => Verdict::of_error(error)?,
    };
    for case in &assignment.cases {
        outcome
            .rows
            .push(Row::new(assignment.name(), case, &verdict));
        outcome.checked.push(Checked {
            case: case.clone(),
            verdict: verdict.clone(),
        });
    }
    Ok(Err(outcome))
}
