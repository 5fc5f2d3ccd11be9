//! Decides which cases a solution is put through, and on which device.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use exercise::cli::DeviceChoice;
use exercise::{Entry, Selection, Status, Verdict, miniature_name};
use gpu_common::model::CardProfile;
use gpu_common::{Compiler, Error, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::worker::{Reply, Request, Subject, Supervisor, wrong_reply};
use crate::{Assignment, Checked, Outcome, Policy, Row, estimated, marks, profile, timed};

/// Checks and grades solutions. Each problem gets a worker process of its own.
#[derive(Clone)]
pub struct Examiner {
    /// The card's name, if one is to be used.
    card: Option<String>,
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
    pub fn new(device: DeviceChoice, seed: u32) -> Result<Self> {
        // A fetch is done here, where its progress shows and no case's time limit runs.
        Compiler::get()?;
        let policy = Policy::default();
        let card = match device {
            DeviceChoice::Sim => None,
            _ => match Supervisor::default().ask(&Request::FindCard, policy.time_limit)? {
                Reply::Card(Ok(name)) => Some(name),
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
        self.card.as_deref().unwrap_or("simulator")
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

/// One entry being put through one problem's cases.
pub(crate) struct Sitting<'a> {
    pub(crate) examiner: &'a Examiner,
    pub(crate) assignment: &'a Assignment,
    pub(crate) entry: Entry,
    pub(crate) checked: Vec<Checked>,
    worker: Supervisor,
    progress: ProgressBar,
}

impl<'a> Sitting<'a> {
    pub(crate) fn new(examiner: &'a Examiner, assignment: &'a Assignment, entry: Entry) -> Self {
        let scored = assignment.cases.len() * if examiner.has_card() { 2 } else { 1 };
        let cases = assignment.exercise.awkward_case_names().len() + scored;
        let bar = if examiner.show_progress {
            ProgressBar::new(cases as u64)
        } else {
            ProgressBar::hidden()
        };
        let style =
            ProgressStyle::with_template("{prefix} {bar:30} {msg}").expect("the template is valid");
        let progress = bar
            .with_style(style)
            .with_prefix(assignment.name())
            .with_finish(ProgressFinish::AndClear);
        Self {
            examiner,
            assignment,
            entry,
            checked: Vec::new(),
            worker: Supervisor::heeding(examiner.abandon.clone()),
            progress,
        }
    }

    fn check_small(&mut self, stop_at: impl Fn(&Verdict) -> bool) -> Result<()> {
        let miniatures = self
            .assignment
            .cases
            .iter()
            .map(|case| miniature_name(case));
        for case in self
            .assignment
            .exercise
            .awkward_case_names()
            .into_iter()
            .chain(miniatures)
        {
            if stop_at(self.check_on_both(&case)?) {
                break;
            }
        }
        Ok(())
    }

    /// Code that has run out of time on two cases in a row is taken never to end, since each
    /// further try would cost the whole instruction budget.
    fn check_miniature(&mut self, scored: &str) -> Result<()> {
        let case = miniature_name(scored);
        match &self.checked[..] {
            [.., before, last]
                if [before, last]
                    .iter()
                    .all(|it| it.verdict.has_error("timeout")) =>
            {
                self.record(&case, last.verdict.clone())
            }
            _ => self.check_on_both(&case)?,
        };
        Ok(())
    }

    fn check_one(&mut self, case: &str) -> Result<()> {
        self.assignment
            .exercise
            .require_case(case)
            .map_err(Error::Setup)?;
        if !self
            .assignment
            .cases
            .iter()
            .any(|scored| gpu_common::text::same_name(scored, case))
        {
            return self.check_on_both(case).map(drop);
        }
        if !self.examiner.has_card() {
            let small = miniature_name(case);
            return Err(Error::Setup(format!(
                "`{case}` is too large for the simulator; try --case {small}"
            )));
        }
        self.check_on_card(case)
    }

    fn check_on_card(&mut self, case: &str) -> Result<()> {
        let verdict = self.run(case, true)?;
        self.record(case, verdict);
        Ok(())
    }

    /// Runs a small case on the simulator, and then on the card if that is safe.
    fn check_on_both(&mut self, case: &str) -> Result<&Verdict> {
        let mut verdict = self.run(case, false)?;
        if self.examiner.has_card() && is_fit_for_a_card(&verdict) {
            verdict = verdict.and_on_card(self.run(case, true)?);
        }
        Ok(self.record(case, verdict))
    }

    fn may_run_full_size(&self, case: &str) -> bool {
        let small = miniature_name(case);
        let miniature = self.checked.iter().find(|checked| checked.case == small);
        self.examiner.has_card() && miniature.is_some_and(|it| is_fit_for_a_card(&it.verdict))
    }

    fn run(&mut self, case: &str, on_card: bool) -> Result<Verdict> {
        let (entry, seed) = (self.entry.clone(), self.examiner.seed);
        match self.ask(case, |subject| Request::Check {
            subject,
            entry,
            on_card,
            seed,
        })? {
            Reply::Checked(verdict) => Ok(verdict),
            _ => Err(wrong_reply()),
        }
    }

    pub(crate) fn ask(
        &mut self,
        case: &str,
        request: impl FnOnce(Subject) -> Request,
    ) -> Result<Reply> {
        self.progress.set_message(case.to_owned());
        let is_first_failure = self
            .checked
            .iter()
            .all(|checked| checked.verdict.is_correct());
        let pictures = self.examiner.pictures.clone().filter(|_| is_first_failure);
        let subject = Subject {
            problem: self.assignment.name().to_owned(),
            case: case.to_owned(),
            pictures,
            embeds_pictures: self.examiner.illustrates,
        };
        self.worker
            .ask(&request(subject), self.examiner.policy.time_limit)
    }

    pub(crate) fn record(&mut self, case: &str, verdict: Verdict) -> &Verdict {
        self.progress.inc(1);
        self.checked.push(Checked {
            case: case.to_owned(),
            verdict,
        });
        &self.checked[self.checked.len() - 1].verdict
    }
}

pub(crate) fn is_fit_for_a_card(verdict: &Verdict) -> bool {
    !verdict.could_hang_a_card() && verdict.status != Status::CompileError
}
