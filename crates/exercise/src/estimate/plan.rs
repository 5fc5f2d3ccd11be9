//! What is asked of an estimate, and what comes of it.

use gpu_common::model::{CardProfile, RunEstimate};
use gpu_common::{CompilerChoice, LaunchProfile};
use serde::{Deserialize, Serialize};

use crate::{Floor, Verdict};

/// How to estimate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EstimatePlan {
    /// What compiles the entries.
    pub compiler: CompilerChoice,
    /// The card to estimate for.
    pub card: CardProfile,
    /// The seed of the inputs.
    pub seed: u32,
    /// How many times slower than the first entry another must be for its score to be settled.
    pub hopeless: Option<f64>,
    /// Whether to keep [`Estimate::profiles`], which takes longer.
    pub counters: bool,
    /// The place of the entry whose runs are to be judged.
    pub judged: Option<usize>,
    /// Whether all the others are estimated at one fixed seed, and kept for the next time.
    pub keeps_others: bool,
}

impl EstimatePlan {
    /// With no cutting off, no counters, no judging and nothing kept.
    pub fn new(compiler: CompilerChoice, card: CardProfile, seed: u32) -> Self {
        Self {
            compiler,
            card,
            seed,
            hopeless: None,
            counters: false,
            judged: None,
            keeps_others: false,
        }
    }
}

/// What estimating some entries gave.
#[derive(Debug, Serialize, Deserialize)]
pub struct Estimation {
    /// Each entry's estimate, or why there is none.
    pub entries: Vec<Result<Estimate, NoEstimate>>,
    /// With the memory at the speed that the card's profile gives it.
    pub floor: Floor,
    /// The least traffic's time at the memory's peak speed, less what L2 can hold. No true estimate is below this.
    pub impossible_ms: f64,
    /// The largest size on which the judged entry failed.
    pub failure: Option<FailedSize>,
}

/// A run behind an estimate that showed a fault.
#[derive(Debug, Serialize, Deserialize)]
pub struct FailedSize {
    /// Its input was the real one over this.
    pub divisor: usize,
    /// Whether a larger size passed.
    pub is_outgrown: bool,
    /// What it showed.
    pub verdict: Verdict,
}

/// One solution's estimated time on one case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Estimate {
    /// The time at full size, by launch and by term.
    pub run: RunEstimate,
    /// The largest input that was simulated was the real one over this.
    pub divisor: usize,
    /// Whether it was tried on no larger input because it is hopelessly slow.
    pub is_cut_off: bool,
    /// Whether its host function allocates outside a set-up, which the time leaves out.
    pub allocates: bool,
    /// The counters of each kernel launch on that input, for the blocks that ran.
    pub profiles: Vec<LaunchProfile>,
}

/// Why not even the smallest input could be simulated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NoEstimate {
    /// It ran past the limit. At full size it would take about this long at the least.
    TooSlow {
        /// That time.
        least_ms: f64,
    },
    /// It failed, for this reason.
    Failed(String),
}
