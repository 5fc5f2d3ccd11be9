//! The one timing routine, behind every score and every comparison.
//!
//! Each run starts from fresh inputs and a cold L2. Two inputs alternate, so that an answer kept
//! from the run before is wrong, and the last output for each is checked. The entries take turns,
//! so that a change in the card's clock speed meets them all.

mod breakdown;
mod schedule;
mod statistics;

use std::time::Duration;

use gpu_common::{AllocationStep, Clock, Device, Diagnostic, Result};
use serde::{Deserialize, Serialize};

pub(crate) use self::breakdown::break_down;
pub use self::breakdown::{Breakdown, KernelTime};
use self::schedule::Runner;
pub use self::statistics::Timing;
use crate::{Definition, Entry, Floor, Program, Trial, Verdict};

/// How many times an entry's allocations are timed. The least counts, as in CS149's checkers.
const ALLOCATING_ROUNDS: usize = 5;

/// How to time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// The host's clock for scores, or events for comparisons with libraries.
    pub clock: Clock,
    /// The seed of the inputs.
    pub seed: u32,
    /// The most timed runs that each entry gets. Slow entries get fewer.
    pub rounds: usize,
    /// Whether to find [`Measurement::allocating_ms`] too.
    pub times_allocating: bool,
}

impl Plan {
    /// The usual number of rounds.
    pub fn new(clock: Clock, seed: u32) -> Self {
        Self {
            clock,
            seed,
            rounds: 20,
            times_allocating: false,
        }
    }
}

/// What timing some entries showed.
#[derive(Debug, Serialize, Deserialize)]
pub struct Measurement {
    /// Each entry's time, if it got one, and its verdict, unless another's failure cut it short.
    pub entries: Vec<(Option<Timing>, Option<Verdict>)>,
    /// What each entry would spend on allocating and freeing in a run, which its time leaves out.
    pub allocating_ms: Vec<Option<f64>>,
    /// The [`Floor`], with the memory at its peak speed.
    pub floor_ms: Option<f64>,
    /// The least traffic's time, less what L2 can hold. No true measurement is below this.
    pub impossible_ms: f64,
}

/// Times `entries` against one another on a card. The first sets the pace for the others.
pub(crate) fn measure<P: Definition>(
    problem: &P,
    card: &Device,
    entries: &[Entry],
    params: &P::Params,
    plan: Plan,
) -> Result<Measurement> {
    let first = problem.input(params, plan.seed);
    let second = problem.second_input(params, plan.seed, &first);
    let mut runner = OnCard::<P> {
        trials: [
            Trial::new(problem, card, &first)?,
            Trial::new(problem, card, &second)?,
        ],
        programs: entries
            .iter()
            .map(|entry| Program::load(problem, card, entry))
            .collect(),
        verdicts: vec![None; entries.len()],
        findings: vec![Vec::new(); entries.len()],
        allocations: vec![Vec::new(); entries.len()],
        card,
        clock: plan.clock,
    };
    let samples = schedule::run(&mut runner, entries.len(), plan.rounds)?;

    let properties = card.properties();
    let at_peak =
        |bytes, arithmetic| Floor::at_peak(bytes, arithmetic, &properties.card).map(|it| it.ms());
    let traffic = problem.least_traffic(&first);
    let allocating_ms = |steps: &Vec<AllocationStep>| {
        let times = (0..ALLOCATING_ROUNDS).take_while(|_| plan.times_allocating);
        let least = times.map_while(|_| card.time_allocations(steps)).min()?;
        Some(1e3 * least.as_secs_f64())
    };
    Ok(Measurement {
        allocating_ms: runner.allocations.iter().map(allocating_ms).collect(),
        entries: samples
            .iter()
            .map(|samples| Timing::of(samples))
            .zip(runner.verdicts)
            .collect(),
        floor_ms: at_peak(traffic, problem.arithmetic(params)),
        impossible_ms: at_peak(traffic.saturating_sub(properties.l2_bytes), None).unwrap_or(0.0),
    })
}

struct OnCard<'a, P: Definition> {
    trials: [Trial<'a, P>; 2],
    programs: Vec<Result<Program<P>>>,
    verdicts: Vec<Option<Verdict>>,
    /// Collected after every run, so that no entry is blamed for another's stray writes.
    findings: Vec<Vec<Diagnostic>>,
    /// Those of each entry's last run.
    allocations: Vec<Vec<AllocationStep>>,
    card: &'a Device,
    clock: Clock,
}

impl<P: Definition> Runner for OnCard<'_, P> {
    fn run(&mut self, entry: usize, input: usize) -> Result<Option<Duration>> {
        let program = self.programs[entry].as_ref().map_err(Clone::clone);
        match program.and_then(|program| self.trials[input].time(program, self.clock)) {
            Ok(time) => {
                self.allocations[entry] = self.card.take_allocations();
                let findings = self.card.take_findings()?;
                if !findings.is_empty() {
                    self.findings[entry] = findings;
                }
                Ok(Some(time))
            }
            Err(error) => {
                self.verdicts[entry] = Some(Verdict::of_error(error)?);
                Ok(None)
            }
        }
    }

    fn check(&mut self, entry: usize, input: usize) -> Result<()> {
        // A wrong output stands, whatever the other input gives.
        if self.verdicts[entry]
            .as_ref()
            .is_none_or(|verdict| verdict.output_is_right)
        {
            let mut verdict = self.trials[input].judge(Ok(()))?;
            verdict.add_findings(self.findings[entry].clone());
            self.verdicts[entry] = Some(verdict);
        }
        Ok(())
    }
}
