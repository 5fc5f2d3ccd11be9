//! Estimates the times of a case that is too large for the simulator.
//!
//! The solutions climb a ladder of shrunken inputs, each [`STEP`] times the one below, for as long
//! as their budgets last. The top two rungs that a solution reached are extrapolated to the real
//! size. One that reaches the real size needs no extrapolating, so whatever it does only to large
//! inputs, such as stopping early, is seen. Outputs are not checked here.

use gpu_common::model::{CardProfile, Coverage, Demand, RunEstimate, STEP, extrapolate};
use gpu_common::{
    CompilerChoice, Device, Error, Kind, LaunchProfile, Platform, Result, Simulation,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Entry, Problem, Program, Trial};

/// A solution goes on to a rung that it expects to take up to this many warp instructions.
const RUNG_BUDGET: f64 = 30e6;
/// A rung is abandoned after this many.
const RUNG_LIMIT: u64 = 100_000_000;
/// Simulating a launch takes about as long as this many.
const LAUNCH_EFFORT: f64 = 1000.0;
/// A solution is cut off only when it is this many times slower than hopeless, to allow for error.
const CUT_OFF_MARGIN: f64 = 3.0;

/// How to estimate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forecast {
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
}

impl Forecast {
    /// With no cutting off and no counters.
    pub fn new(compiler: CompilerChoice, card: CardProfile, seed: u32) -> Self {
        Self {
            compiler,
            card,
            seed,
            hopeless: None,
            counters: false,
        }
    }
}

/// What estimating some entries gave.
#[derive(Debug, Serialize, Deserialize)]
pub struct Estimation {
    /// Each entry's estimate, or why there is none.
    pub entries: Vec<Result<Estimate, NoEstimate>>,
    /// How long the least possible traffic takes at the speed of the card's memory.
    pub floor_ms: f64,
}

/// One solution's estimated time on one case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Estimate {
    /// The time at full size, by launch and by term.
    pub run: RunEstimate,
    /// The largest input that was simulated was the real one over this.
    pub divisor: usize,
    /// Whether it stopped climbing because it is hopelessly slow.
    pub is_cut_off: bool,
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

/// Estimates the times of `entries`. The first sets the pace for the others.
pub(crate) fn estimate<P: Problem>(
    entries: &[Entry],
    params: &P::Params,
    forecast: &Forecast,
) -> Result<Estimation> {
    let scaled = P::scaled(params, forecast.seed);
    let mut climbers: Vec<Climber<'_>> = entries.iter().map(Climber::new).collect();
    let (mut divisor, mut least_traffic) = (scaled.bottom, [0.0; 2]);
    loop {
        let input = (scaled.make)(divisor);
        least_traffic = [least_traffic[1], P::least_traffic(&input) as f64];
        let rung = Rung {
            divisor,
            last_launch: scaled.last_launch,
            forecast,
        };
        let climbing = climbers
            .par_iter_mut()
            .filter(|climber| climber.is_climbing);
        climbing.try_for_each(|climber| climber.climb::<P>(&rung, &input))?;
        cut_off_the_hopeless(&mut climbers, forecast.hopeless);
        if divisor == scaled.top || climbers.iter().all(|climber| !climber.is_climbing) {
            break;
        }
        divisor /= STEP;
    }
    let [below, reached] = least_traffic;
    let bytes =
        reached + (reached - below) * (divisor - 1) as f64 * STEP as f64 / (STEP - 1) as f64;
    Ok(Estimation {
        entries: climbers
            .into_iter()
            .map(|climber| climber.outcome)
            .collect(),
        floor_ms: forecast.card.streaming_ms(bytes),
    })
}

fn cut_off_the_hopeless(climbers: &mut [Climber<'_>], hopeless: Option<f64>) {
    let (
        Some(hopeless),
        [
            Climber {
                outcome: Ok(pace), ..
            },
            others @ ..,
        ],
    ) = (hopeless, climbers)
    else {
        return;
    };
    // On the lowest rungs, which cost nothing anyway, fixed costs drown the rest.
    for climber in others
        .iter_mut()
        .filter(|it| it.is_climbing && it.effort > RUNG_BUDGET / 16.0)
    {
        if let Ok(estimate) = &mut climber.outcome
            && estimate.divisor > 1
            && estimate.run.ms > CUT_OFF_MARGIN * hopeless * pace.run.ms
        {
            (estimate.is_cut_off, climber.is_climbing) = (true, false);
        }
    }
}

struct Rung<'a> {
    divisor: usize,
    last_launch: Coverage,
    forecast: &'a Forecast,
}

/// One entry on its way up the ladder.
struct Climber<'a> {
    entry: &'a Entry,
    /// What its last rung asked of the card, and what simulating that took.
    demands: Vec<Demand>,
    effort: f64,
    outcome: Result<Estimate, NoEstimate>,
    is_climbing: bool,
}

impl<'a> Climber<'a> {
    fn new(entry: &'a Entry) -> Self {
        let outcome = Err(NoEstimate::Failed("it has not run".to_owned()));
        Self {
            entry,
            demands: Vec::new(),
            effort: 0.0,
            outcome,
            is_climbing: true,
        }
    }

    /// Runs one rung. An error is one of set-up: a solution that fails just stays where it was.
    fn climb<P: Problem>(&mut self, rung: &Rung<'_>, input: &P::Input) -> Result<()> {
        let Forecast {
            compiler,
            card,
            counters,
            ..
        } = rung.forecast;
        let simulation = if *counters {
            Simulation::COUNTED
        } else {
            Simulation::FAST
        };
        let device = Platform::from(*compiler).surveyor(card, simulation.with_budget(RUNG_LIMIT));
        let mut trial = Trial::<P>::new(&device, input)?;
        let program = Program::load(&device, self.entry);
        let surveyed = match program.and_then(|program| trial.survey(&program, rung.last_launch)) {
            Ok(surveyed) => surveyed,
            Err(error) => return self.fall(rung, &device, error),
        };
        // A sample can miss the one slow block that decides a short launch.
        let whole: f64 = surveyed.demands.iter().map(Demand::warp_instructions).sum();
        let was_sampled =
            rung.last_launch == Coverage::Sample && whole > surveyed.instructions as f64;
        if was_sampled && rung.divisor == 1 && whole <= RUNG_BUDGET {
            let last_launch = Coverage::Whole;
            return self.climb::<P>(
                &Rung {
                    last_launch,
                    ..*rung
                },
                input,
            );
        }

        let effort = surveyed.instructions as f64 + LAUNCH_EFFORT * surveyed.demands.len() as f64;
        let is_first = self.outcome.is_err();
        self.is_climbing = is_first || effort + STEP as f64 * (effort - self.effort) <= RUNG_BUDGET;
        self.outcome = Ok(Estimate {
            run: RunEstimate::new(
                card,
                extrapolate(&self.demands, &surveyed.demands, rung.divisor),
            ),
            divisor: rung.divisor,
            is_cut_off: false,
            profiles: device.take_profiles(),
        });
        (self.demands, self.effort) = (surveyed.demands, effort);
        Ok(())
    }

    fn fall(&mut self, rung: &Rung<'_>, device: &Device, error: Error) -> Result<()> {
        self.is_climbing = false;
        let findings = device.take_findings()?;
        let reason = match error {
            Error::Setup(_) => return Err(error),
            Error::Stopped if findings.iter().any(|finding| finding.kind == Kind::Timeout) => {
                let instructions = RUNG_LIMIT as f64 * rung.divisor as f64;
                NoEstimate::TooSlow {
                    least_ms: rung.forecast.card.issuing_ms(instructions),
                }
            }
            Error::Stopped if !findings.is_empty() => {
                NoEstimate::Failed(findings[0].message.clone())
            }
            error => NoEstimate::Failed(error.to_string()),
        };
        if self.outcome.is_err() {
            self.outcome = Err(reason);
        }
        Ok(())
    }
}
