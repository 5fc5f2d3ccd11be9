//! Takes one entry from the smallest size of a case towards the real one.

use gpu_common::model::{Coverage, Demand, RunEstimate, STEP, Shrinking, extrapolate};
use gpu_common::{Device, Error, Kind, Platform, Result, Simulation};
use serde::{Deserialize, Serialize};

use super::plan::{Estimate, EstimatePlan, FailedSize, NoEstimate};
use crate::trial::take_findings;
use crate::{Definition, Entry, Program, Scaled, Trial, Verdict};

/// A solution goes on to a size that it expects to take up to this many warp instructions.
const SIZE_BUDGET: f64 = 30e6;
/// A size is abandoned after this many.
const SIZE_LIMIT: u64 = 100_000_000;
/// Simulating a launch takes about as long as this many.
const LAUNCH_EFFORT: f64 = 1000.0;
/// And a product on the tensor cores as long as this many.
const PRODUCT_EFFORT: f64 = 40.0;
/// A solution is cut off only when it is this many times slower than hopeless, to allow for error.
const CUT_OFF_MARGIN: f64 = 3.0;
/// Work of the host's own is measured this many more times, unless it is too long to be an accident.
const HOST_RETRIES: usize = 2;
const STEADY_HOST_MS: f64 = 100.0;

/// How far one entry got, and what it showed on the way.
#[derive(Serialize, Deserialize)]
pub(super) struct Climb {
    pub(super) outcome: Result<Estimate, NoEstimate>,
    pub(super) failure: Option<FailedSize>,
    /// The estimate as it stood after each size that was tried.
    pub(super) ms_by_size: Vec<Option<f64>>,
    /// The least traffic of the real input, as those sizes show it.
    pub(super) least_traffic: f64,
}

/// Runs `entry` on one size after another. It is cut off once it is hopeless beside `pace`.
pub(super) fn climb<P: Definition>(
    problem: &P,
    entry: &Entry,
    scaled: &Scaled<'_, P::Input>,
    plan: &EstimatePlan,
    is_judged: bool,
    pace: Option<&Climb>,
) -> Result<Climb> {
    let mut estimator = Estimator::new(entry, is_judged);
    let (mut divisor, mut least_traffic) = (scaled.smallest, [0.0; 2]);
    let mut ms_by_size = Vec::new();
    loop {
        let input = (scaled.make)(divisor);
        least_traffic = [least_traffic[1], problem.least_traffic(&input) as f64];
        let size = Size {
            divisor,
            shrinking: scaled.shrinking,
            last_launch: scaled.last_launch,
            plan,
        };
        estimator.run_at(problem, &size, &input)?;
        ms_by_size.push(estimator.outcome.as_ref().ok().map(|it| it.run.ms));
        let pace_ms =
            pace.and_then(|it| *it.ms_by_size.iter().take(ms_by_size.len()).next_back()?);
        if let Some((hopeless, pace_ms)) = plan.hopeless.zip(pace_ms) {
            estimator.cut_off_past(CUT_OFF_MARGIN * hopeless * pace_ms);
        }
        if divisor == scaled.largest || !estimator.goes_on {
            break;
        }
        divisor /= STEP;
    }
    let [below, reached] = least_traffic;
    let extrapolated =
        reached + (reached - below) * (divisor - 1) as f64 * STEP as f64 / (STEP - 1) as f64;
    Ok(Climb {
        outcome: estimator.outcome,
        failure: estimator.failure,
        ms_by_size,
        least_traffic: scaled.least_traffic.map_or(extrapolated, |it| it as f64),
    })
}

/// The host's own work is measured, and an accident of the machine's would be extrapolated with it.
/// So a run that has a little is made again, and the least counts.
fn steady_host_work<P: Definition>(
    problem: &P,
    demands: &mut Vec<Demand>,
    entry: &Entry,
    size: &Size<'_>,
    input: &P::Input,
) {
    let host_ms = |demands: &[Demand]| demands.iter().map(Demand::host_ms).sum::<f64>();
    let survey = || {
        let simulation = Simulation::FAST.with_budget(SIZE_LIMIT);
        let device = Platform::from(size.plan.compiler).surveyor(&size.plan.card, simulation);
        let device = entry.scored_on(device);
        let program = Program::load(problem, &device, entry)?;
        Trial::new(problem, &device, input)?.survey(&program, size.last_launch)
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

struct Size<'a> {
    divisor: usize,
    shrinking: Shrinking,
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
    fn new(entry: &'a Entry, is_judged: bool) -> Self {
        let outcome = Err(NoEstimate::Failed("it has not run".to_owned()));
        Self {
            entry,
            demands: Vec::new(),
            effort: 0.0,
            outcome,
            goes_on: true,
            is_judged,
            failure: None,
        }
    }

    fn cut_off_past(&mut self, ms: f64) {
        // On the smallest sizes, which cost nothing anyway, fixed costs drown the rest.
        if let Ok(estimate) = &mut self.outcome
            && self.goes_on
            && self.effort > SIZE_BUDGET / 16.0
            && estimate.divisor > 1
            && estimate.run.ms > ms
        {
            (estimate.is_cut_off, self.goes_on) = (true, false);
        }
    }

    /// Runs one size. An error is one of set-up: a solution that fails just stays where it was.
    fn run_at<P: Definition>(
        &mut self,
        problem: &P,
        size: &Size<'_>,
        input: &P::Input,
    ) -> Result<()> {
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
        let device = self.entry.scored_on(device);
        let mut trial = Trial::new(problem, &device, input)?;
        let program = Program::load(problem, &device, self.entry);
        let mut surveyed =
            match program.and_then(|program| trial.survey(&program, size.last_launch)) {
                Ok(surveyed) => surveyed,
                Err(error) => return self.fail(problem, size, &device, error),
            };
        // A sample can miss the one slow block that decides a short launch.
        let whole: f64 = surveyed.demands.iter().map(Demand::warp_instructions).sum();
        let was_sampled =
            size.last_launch == Coverage::Sample && whole > surveyed.instructions as f64;
        if was_sampled && size.divisor == 1 && whole <= SIZE_BUDGET {
            let last_launch = Coverage::Whole;
            return self.run_at(
                problem,
                &Size {
                    last_launch,
                    ..*size
                },
                input,
            );
        }

        steady_host_work(problem, &mut surveyed.demands, self.entry, size, input);

        let extra = |it: &Demand| LAUNCH_EFFORT + PRODUCT_EFFORT * card.tensor_products(it);
        let effort = surveyed.instructions as f64 + surveyed.demands.iter().map(extra).sum::<f64>();
        let is_first = self.outcome.is_err();
        self.goes_on = is_first || effort + STEP as f64 * (effort - self.effort) <= SIZE_BUDGET;
        self.outcome = Ok(Estimate {
            run: RunEstimate::new(
                card,
                extrapolate(
                    &self.demands,
                    &surveyed.demands,
                    size.divisor,
                    size.shrinking,
                ),
            ),
            divisor: size.divisor,
            is_cut_off: false,
            allocates: !device.take_allocations().is_empty(),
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

    fn fail<P: Definition>(
        &mut self,
        problem: &P,
        size: &Size<'_>,
        device: &Device,
        error: Error,
    ) -> Result<()> {
        self.goes_on = false;
        let findings = take_findings(problem, device)?;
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
