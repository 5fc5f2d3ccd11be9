//! One solution on one case, from compiling to the verdict.

use gpu_common::{Clock, Device, Error, Result};
use serde::Serialize;

use crate::timing::measure;
use crate::{Definition, Entry, Plan, Program, Status, Timing, Trial, Verdict};

/// What a part's own binary reports.
pub struct TimedVerdict {
    /// Whether the solution was right.
    pub verdict: Verdict,
    /// How long it took, if it ran on a card.
    pub timing: Option<Timing>,
}

/// Checks a solution, and times it too if the device is a card.
pub fn check_and_time<P: Definition>(
    problem: &P,
    device: &Device,
    entry: &Entry,
    params: &P::Params,
    seed: u32,
) -> Result<TimedVerdict> {
    if !device.is_card() {
        return Ok(TimedVerdict {
            verdict: check(problem, device, entry, params, seed)?,
            timing: None,
        });
    }
    let plan = Plan::new(Clock::Host, seed);
    match measure(problem, device, std::slice::from_ref(entry), params, plan)?
        .entries
        .pop()
    {
        Some((timing, Some(verdict))) => Ok(TimedVerdict { verdict, timing }),
        _ => Err(Error::Setup("timing ended without a verdict".to_owned())),
    }
}

impl TimedVerdict {
    /// The fields that every binary's `--json` has.
    pub fn summary<'a>(&self, device: &'a Device, seed: u32) -> impl Serialize + 'a {
        #[derive(Serialize)]
        struct Summary<'a> {
            format: u32,
            device: &'a str,
            seed: u32,
            status: Status,
            ms: Option<f64>,
        }
        let (device, ms) = (
            &device.properties().name,
            self.timing.map(|timing| timing.ms),
        );
        Summary {
            format: 1,
            device,
            seed,
            status: self.verdict.status,
            ms,
        }
    }
}

pub(crate) fn check<P: Definition>(
    problem: &P,
    device: &Device,
    entry: &Entry,
    params: &P::Params,
    seed: u32,
) -> Result<Verdict> {
    let program = match Program::load(problem, device, entry) {
        Ok(program) => program,
        Err(error) => return Verdict::of_error(error),
    };
    let input = problem.input(params, seed);
    let mut trial = Trial::new(problem, device, &input)?;
    // A case on which there is no answer must cost nothing, however the solution fares on it.
    if let Err(error) = trial.expected() {
        return Verdict::of_error(error);
    }
    let outcome = trial.run(&program);
    let mut verdict = trial.judge(outcome)?;
    verdict
        .diagnostics
        .extend_from_slice(program.module().warnings());
    Ok(verdict)
}
