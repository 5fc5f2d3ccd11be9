//! Estimates the times of a case that is too large for the simulator.
//!
//! The solutions run on shrunken inputs, each [`STEP`] times the size of the one before, for as long
//! as their budgets last. The last two sizes that a solution reached are extrapolated to the real
//! size. One that reaches the real size needs no extrapolating, so whatever it does only to large
//! inputs, such as stopping early, is seen. One entry's runs may be judged too: their findings, and
//! their outputs unless a launch was sampled.

use gpu_common::model::{CardProfile, Coverage, Demand, RunEstimate, STEP, extrapolate};
use gpu_common::{
    CompilerChoice, Device, Error, Kind, LaunchProfile, Platform, Result, Simulation,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::trial::take_findings;
use crate::{Entry, Problem, Program, Trial, Verdict};

/// A solution goes on to a size that it expects to take up to this many warp instructions.
const SIZE_BUDGET: f64 = 30e6;
/// A size is abandoned after this many.
const SIZE_LIMIT: u64 = 100_000_000;
/// Simulating a launch takes about as long as this many.
const LAUNCH_EFFORT: f64 = 1000.0;
/// A solution is cut off only when it is this many times slower than hopeless, to allow for error.
const CUT_OFF_MARGIN: f64 = 3.0;
/// Work of the host's own is measured this many more times, unless it is too long to be an accident.
const HOST_RETRIES: usize = 2;
const STEADY_HOST_MS: f64 = 100.0;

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
}

impl EstimatePlan {
    /// With no cutting off, no counters and no judging.
    pub fn new(compiler: CompilerChoice, card: CardProfile, seed: u32) -> Self {
        Self {
            compiler,
            card,
            seed,
            hopeless: None,
            counters: false,
            judged: None,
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
    /// The same at the memory's peak speed, less what L2 can hold. No true estimate is below this.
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
    plan: &EstimatePlan,
) -> Result<Estimation> {
    let scaled = P::scaled(params, plan.seed);
    let mut estimators: Vec<Estimator<'_>> = entries.iter().map(Estimator::new).collect();
    if let Some(place) = plan.judged {
        estimators[place].is_judged = true;
    }
    let (mut divisor, mut least_traffic) = (scaled.smallest, [0.0; 2]);
    loop {
        let input = (scaled.make)(divisor);
        least_traffic = [least_traffic[1], P::least_traffic(&input) as f64];
        let size = Size {
            divisor,
            last_launch: scaled.last_launch,
            plan,
        };
        let going_on = estimators
            .par_iter_mut()
            .filter(|estimator| estimator.goes_on);
        going_on.try_for_each(|estimator| estimator.run_at::<P>(&size, &input))?;
        cut_off_the_hopeless(&mut estimators, plan.hopeless);
        if divisor == scaled.largest || estimators.iter().all(|estimator| !estimator.goes_on) {
            break;
        }
        divisor /= STEP;
    }
    let [below, reached] = least_traffic;
    let bytes =
        reached + (reached - below) * (divisor - 1) as f64 * STEP as f64 / (STEP - 1) as f64;
    let card = plan.card.card();
    let beyond_l2 = (bytes - card.l2_bytes as f64).max(0.0);
    let at_peak_ms = card
        .peak_bandwidth()
        .map_or(0.0, |peak| 1e3 * beyond_l2 / peak);
    Ok(Estimation {
        failure: estimators.iter_mut().find_map(|it| it.failure.take()),
        // A profile may be of a card that is faster than the one that it is taken for.
        impossible_ms: at_peak_ms.min(plan.card.streaming_ms(beyond_l2)),
        entries: estimators
            .into_iter()
            .map(|estimator| estimator.outcome)
            .collect(),
        floor_ms: plan.card.streaming_ms(bytes),
    })
}

/// The host's own work is measured, and an accident of the machine's would be extrapolated with it.
/// So a run that has a little is made again, and the least counts.
fn steady_host_work<P: Problem>(
    demands: &mut Vec<Demand>,
    entry: &Entry,
    size: &Size<'_>,
    input: &P::Input,
) {
    let host_ms = |demands: &[Demand]| demands.iter().map(Demand::host_ms).sum::<f64>();
    let survey = || {
        let simulation = Simulation::FAST.with_budget(SIZE_LIMIT);
        let device = Platform::from(size.plan.compiler).surveyor(&size.plan.card, simulation);
        let program = Program::<P>::load(&device, entry)?;
        Trial::new(&device, input)?.survey(&program, size.last_launch)
    };
    for _ in 0..HOST_RETRIES {
        let ms = host_ms(demands);
        if ms == 0.0 || ms > STEADY_HOST_MS {
            break;
        }
        if let Some(again) = survey().ok().filter(|it| host_ms(&it.demands) < ms) {
            *demands = again.demands;
        }
    }
}

fn cut_off_the_hopeless(estimators: &mut [Estimator<'_>], hopeless: Option<f64>) {
    let (
        Some(hopeless),
        [
            Estimator {
                outcome: Ok(pace), ..
            },
            others @ ..,
        ],
    ) = (hopeless, estimators)
    else {
        return;
    };
    // On the smallest sizes, which cost nothing anyway, fixed costs drown the rest.
    for estimator in others
        .iter_mut()
        .filter(|it| it.goes_on && it.effort > SIZE_BUDGET / 16.0)
    {
        if let Ok(estimate) = &mut estimator.outcome
            && estimate.divisor > 1
            && estimate.run.ms > CUT_OFF_MARGIN * hopeless * pace.run.ms
        {
            (estimate.is_cut_off, estimator.goes_on) = (true, false);
        }
    }
}

struct Size<'a> {
    divisor: usize,
    last_launch: Coverage,
    plan: &'a EstimatePlan,
}

/// One entry on its way from the smallest size to the real one.
struct Estimator<'a> {
    entry: &'a Entry,
    /// What its last size asked of the card, and what simulating that took.
    demands: Vec<Demand>,
    effort: f64,
    outcome: Result<Estimate, NoEstimate>,
    goes_on: bool,
    is_judged: bool,
    failure: Option<FailedSize>,
}

impl<'a> Estimator<'a> {
    fn new(entry: &'a Entry) -> Self {
        let outcome = Err(NoEstimate::Failed("it has not run".to_owned()));
        Self {
            entry,
            demands: Vec::new(),
            effort: 0.0,
            outcome,
            goes_on: true,
            is_judged: false,
            failure: None,
        }
    }

    /// Runs one size. An error is one of set-up: a solution that fails just stays where it was.
    fn run_at<P: Problem>(&mut self, size: &Size<'_>, input: &P::Input) -> Result<()> {
        let EstimatePlan {
            compiler,
            card,
            counters,
            ..
        } = size.plan;
        let simulation = if *counters {
            Simulation::COUNTED
        } else {
            Simulation::FAST
        };
        let device = Platform::from(*compiler).surveyor(card, simulation.with_budget(SIZE_LIMIT));
        let mut trial = Trial::<P>::new(&device, input)?;
        let program = Program::load(&device, self.entry);
        let mut surveyed =
            match program.and_then(|program| trial.survey(&program, size.last_launch)) {
                Ok(surveyed) => surveyed,
                Err(error) => return self.fail::<P>(size, &device, error),
            };
        // A sample can miss the one slow block that decides a short launch.
        let whole: f64 = surveyed.demands.iter().map(Demand::warp_instructions).sum();
        let was_sampled =
            size.last_launch == Coverage::Sample && whole > surveyed.instructions as f64;
        if was_sampled && size.divisor == 1 && whole <= SIZE_BUDGET {
            let last_launch = Coverage::Whole;
            return self.run_at::<P>(
                &Size {
                    last_launch,
                    ..*size
                },
                input,
            );
        }

        steady_host_work::<P>(&mut surveyed.demands, self.entry, size, input);

        let effort = surveyed.instructions as f64 + LAUNCH_EFFORT * surveyed.demands.len() as f64;
        let is_first = self.outcome.is_err();
        self.goes_on = is_first || effort + STEP as f64 * (effort - self.effort) <= SIZE_BUDGET;
        self.outcome = Ok(Estimate {
            run: RunEstimate::new(
                card,
                extrapolate(&self.demands, &surveyed.demands, size.divisor),
            ),
            divisor: size.divisor,
            is_cut_off: false,
            profiles: device.take_profiles(),
        });
        (self.demands, self.effort) = (surveyed.demands, effort);
        if self.is_judged {
            let verdict = match size.last_launch {
                Coverage::Whole => trial.judge(Ok(()))?,
                Coverage::Sample => trial.judge_findings()?,
            };
            self.note(size, verdict);
        }
        Ok(())
    }

    fn note(&mut self, size: &Size<'_>, verdict: Verdict) {
        if let Some(earlier) = &mut self.failure {
            earlier.is_outgrown |= verdict.is_correct();
        }
        if let Some(verdict) = verdict.beyond_limits().filter(|_| self.is_judged) {
            self.failure = Some(FailedSize {
                divisor: size.divisor,
                is_outgrown: false,
                verdict,
            });
        }
    }

    fn fail<P: Problem>(&mut self, size: &Size<'_>, device: &Device, error: Error) -> Result<()> {
        self.goes_on = false;
        let findings = take_findings::<P>(device)?;
        let mut verdict = Verdict::of_error(error.clone())?;
        verdict.add_findings(findings.clone());
        self.note(size, verdict);
        let reason = match error {
            Error::Stopped if findings.iter().any(|finding| finding.kind == Kind::Timeout) => {
                let instructions = SIZE_LIMIT as f64 * size.divisor as f64;
                NoEstimate::TooSlow {
                    least_ms: size.plan.card.issuing_ms(instructions),
                }
            }
            Error::Stopped if !findings.is_empty() => {
                NoEstimate::Failed(findings[0].message.clone())
            }
            error => NoEstimate::Failed(error.to_string()),
        };
        if self.outcome.is_err() {
            // A fault may belong to this size alone, and then the larger ones still give a time.
            self.goes_on = self.failure.is_some() && matches!(reason, NoEstimate::Failed(_));
            self.outcome = Err(reason);
        }
        Ok(())
    }
}
