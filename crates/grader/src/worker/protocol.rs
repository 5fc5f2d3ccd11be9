//! What the grader may ask a worker, and what it is answered.

use std::path::PathBuf;

use exercise::{Breakdown, Entry, EstimatePlan, Estimation, FullSize, Measurement, Plan, Verdict};
use gpu_common::{Card, Error, Platform};
use serde::{Deserialize, Serialize};

use crate::SimulatedRun;

/// The subcommand under which the running program must call [`serve`](super::serve).
pub const SUBCOMMAND: &str = "worker";

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Answered by [`Reply::Card`].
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
            Self::FindCard(_)
            | Self::Check { on_card: true, .. }
            | Self::Time { .. }
            | Self::BreakDown { .. } => Some("card"),
            Self::CheckFullSize { .. } => Some("memory"),
            _ => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Subject {
    pub(crate) problem: String,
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
    /// Also the answer to any request that kills the worker or runs out of time.
    Checked(Verdict),
    FullSize(FullSize),
    Timed(Measurement),
    Estimated(Estimation),
    /// The run, or why there is none.
    Simulated(Result<SimulatedRun, String>),
    BrokenDown(Breakdown),
    SetupError(String),
}

/// The error for a reply that does not go with its request.
pub(crate) fn wrong_reply() -> Error {
    Error::Setup("a worker answered the wrong question".to_owned())
}
