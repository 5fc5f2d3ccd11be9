//! What examining one problem gives.

use std::path::PathBuf;

use exercise::{Status, Verdict};
use gpu_common::{LaunchProfile, Source};
use serde::{Deserialize, Serialize};

use crate::{Assignment, Layout};

/// One problem's results.
pub struct Outcome {
    /// The problem's bare name.
    pub problem: &'static str,
    /// The table that its rows go in.
    pub(crate) layout: Layout,
    /// The file to open, if the problem is not started.
    pub not_started: Option<PathBuf>,
    /// Every case that was run, in order.
    pub checked: Vec<Checked>,
    /// Its rows. In a grade these are the scored cases, then any others that failed.
    pub rows: Vec<Row>,
    /// What a reader of the scores should know, such as a penalty or a noisy card.
    pub notes: Vec<String>,
    /// The source and its counters, in a grade by an examiner that illustrates.
    pub(crate) listing: Option<Listing>,
}

/// A solution's source, for a page to show.
pub(crate) struct Listing {
    /// The source.
    pub(crate) source: Source,
    /// The small case that it was counted on.
    pub(crate) case: String,
    /// Each kernel's counters, if it ran to its end.
    pub(crate) kernels: Vec<LaunchProfile>,
}

/// One case, and how it went.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The case's name.
    pub case: String,
    /// How it went.
    pub verdict: Verdict,
}

pub(crate) fn verdict_of<'a>(checked: &'a [Checked], case: &str) -> Option<&'a Verdict> {
    let found = checked.iter().find(|it| it.case == case);
    found.map(|it| &it.verdict)
}

/// One line of the results, as `--json` prints it. What was not measured is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// The problem's bare name.
    pub problem: String,
    /// For a scored row, the element count or the scene.
    pub case: String,
    /// How the case ended.
    pub status: Status,
    /// The reference's time.
    pub ref_ms: Option<f64>,
    /// The time of the solution that is being graded.
    pub ms: Option<f64>,
    /// Whether the times are estimates, and not measurements.
    pub estimated: bool,
    /// The points earned, after any penalty.
    pub score: Option<f64>,
    /// The points on offer.
    pub max_score: Option<f64>,
    /// What went wrong, in one sentence.
    pub message: Option<String>,
    /// The distance between the quartiles of the runs behind `ms`, as a fraction of it.
    pub spread: Option<f64>,
    /// The tuned solution's time.
    pub tuned_ms: Option<f64>,
    /// The time that the least possible traffic takes at the memory's peak speed.
    pub floor_ms: Option<f64>,
    /// What is known of the case itself, if it is only its miniature that has lost the row.
    #[serde(skip)]
    pub(crate) despite_miniature: Option<AtFullSize>,
    /// What CS149's clock would add to the two times.
    #[serde(skip)]
    pub(crate) allocating: Allocating,
}

/// A scored case that was not seen to fail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AtFullSize {
    NotRun,
    Right { ms: f64 },
}

/// What the reference and the solution spend on allocating and freeing in one run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Allocating {
    /// The solution was not seen to allocate.
    #[default]
    Nothing,
    /// It is not known, since only a card with room to spare can tell.
    Unmeasured,
    Measured {
        ref_ms: f64,
        ms: f64,
    },
}

impl Row {
    /// A row with a status, and nothing measured.
    pub(crate) fn new(problem: &str, case: &str, verdict: &Verdict) -> Self {
        let forgiven = verdict.diagnostics.first().filter(|_| verdict.is_forgiven);
        let fault = verdict.errors().next().or(forgiven);
        Self {
            problem: problem.to_owned(),
            case: case.to_owned(),
            status: verdict.status,
            ref_ms: None,
            ms: None,
            estimated: false,
            score: None,
            max_score: None,
            message: fault.map(|fault| fault.message.clone()),
            spread: None,
            tuned_ms: None,
            floor_ms: None,
            despite_miniature: None,
            allocating: Allocating::Nothing,
        }
    }

    /// Whether its score rests on an estimated time.
    pub(crate) fn has_estimated_score(&self) -> bool {
        self.estimated && self.ms.is_some()
    }

    /// Whether any points hang on this row.
    pub(crate) fn is_scored(&self) -> bool {
        self.max_score.is_some_and(|points| points > 0.0)
    }
}

impl Outcome {
    /// With nothing in it yet.
    pub(crate) fn blank(assignment: &Assignment) -> Self {
        let (problem, layout) = (assignment.name(), assignment.layout);
        Self {
            problem,
            layout,
            not_started: None,
            checked: Vec::new(),
            rows: Vec::new(),
            notes: Vec::new(),
            listing: None,
        }
    }

    /// Whether nothing at all is wrong.
    pub fn is_correct(&self) -> bool {
        self.rows.iter().all(|row| row.status == Status::Correct)
    }

    /// The cases that did not pass, smallest first.
    pub fn failures(&self) -> impl Iterator<Item = &Checked> {
        self.checked
            .iter()
            .filter(|checked| !checked.verdict.is_correct())
    }
}
