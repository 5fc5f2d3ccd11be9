//! What the grader may ask a worker, and what it is answered.

use std::path::PathBuf;

use exercise::{
    Breakdown, Entry, EstimatePlan, Estimation, FullSize, Measurement, OwnFiles, Plan, Verdict,
};
use gpu_common::trace::{Answer, Question};
use gpu_common::{Card, Diagnostic, Error, Platform};
use serde::{Deserialize, Serialize};

use crate::SimulatedRun;

/// The subcommand under which the running program must call [`serve`](super::serve).
pub const SUBCOMMAND: &str = "worker";

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Answered by [`Reply::Card`] or [`Reply::DriverFailure`].
    FindCard(Platform),
    /// Answered by [`Reply::Checked`].
    Check {
        subject: Subject,
        entry: Entry,
        on_card: bool,
        seed: u32,
    },
    /// Answered by [`Reply::FullSize`].
    CheckFullSize {
        subject: Subject,
        entry: Entry,
        seed: u32,
        memory_limit: u64,
        fits_the_machine: bool,
    },
    /// Answered by [`Reply::Explained`].
    Explain {
        subject: Subject,
        entry: Entry,
        seed: u32,
        question: Question,
        /// Those of the case's check.
        findings: Vec<Diagnostic>,
    },
    /// Answered by [`Reply::Timed`].
    Time {
        subject: Subject,
        entries: Vec<Entry>,
        plan: Plan,
    },
    /// Answered by [`Reply::Estimated`].
    Estimate {
        subject: Subject,
        entries: Vec<Entry>,
        plan: Box<EstimatePlan>,
    },
    /// Answered by [`Reply::Simulated`].
    Simulate {
        subject: Subject,
        entry: Entry,
        plan: Box<EstimatePlan>,
    },
    /// Answered by [`Reply::BrokenDown`].
    BreakDown {
        subject: Subject,
        entry: Entry,
        seed: u32,
    },
}

impl Request {
    /// What it needs to itself, of the things that the graders on one machine share.
    pub(super) fn needs_alone(&self) -> Option<&'static str> {
        match self {
            Self::CheckFullSize { .. } => Some("memory"),
            _ => self.is_on_card().then_some("card"),
        }
    }

    pub(crate) fn is_on_card(&self) -> bool {
        self.is_timed() || matches!(self, Self::FindCard(_) | Self::Check { on_card: true, .. })
    }

    /// Whether its answer is read off a clock.
    pub(super) fn is_timed(&self) -> bool {
        matches!(self, Self::Time { .. } | Self::BreakDown { .. })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Subject {
    pub(crate) problem: String,
    /// What defines the problem, if the worker does not have it built in.
    pub(crate) own_files: Option<OwnFiles>,
    pub(crate) case: String,
    pub(crate) platform: Platform,
    /// The folder for pictures of a wrong image.
    pub(crate) pictures: Option<PathBuf>,
    /// Whether verdicts are to carry their pictures.
    pub(crate) embeds_pictures: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply {
    /// The card's name and description, or why there is none.
    Card(Result<(String, Card), String>),
    /// There is a driver, and it does not start.
    DriverFailure(String),
    /// Also the answer to any request that prints too much or runs out of time.
    Checked(Verdict),
    FullSize(FullSize),
    /// The answer, or why there is none.
    Explained(Verdict, Result<Box<Answer>, String>),
    Timed(Measurement),
    Estimated(Estimation),
    /// The run, or why there is none.
    Simulated(Result<SimulatedRun, String>),
    BrokenDown(Breakdown),
    SetupError(String),
}

impl Reply {
    /// Its verdicts on runs that may have been on a card.
    pub(super) fn verdicts(&self) -> Vec<&Verdict> {
        match self {
            Self::Checked(verdict) => vec![verdict],
            Self::Timed(it) => it.entries.iter().flat_map(|(_, verdict)| verdict).collect(),
            _ => Vec::new(),
        }
    }
}

/// The error for a reply that does not go with its request.
pub(crate) fn wrong_reply() -> Error {
    Error::Setup("a worker answered the wrong question".to_owned())
}
