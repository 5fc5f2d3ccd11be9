//! Runs a scored case on the simulator, to find the faults that only its size brings out.
//!
//! A capped grid, scratch of a fixed size and an index that passes through a `float` all pass the
//! small cases. This run takes the optimised code, checks bounds alone, and compares the output.

use gpu_common::model::STEP;
use gpu_common::{Error, Kind, Platform, Result, Simulation, text};
use serde::{Deserialize, Serialize};

use crate::{Definition, Entry, Program, Scaled, Trial, Verdict};

/// What the process takes before it holds any array, with the compiler loaded.
const BASE_BYTES: u64 = 128 << 20;

/// The host's memory, as far as a run may use it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Memory {
    /// The bytes that decide which size is run.
    pub limit: u64,
    /// The bytes that the machine has free. If they do not suffice for that size, nothing is run.
    pub free: u64,
}

/// What came of running a scored case.
#[derive(Debug, Serialize, Deserialize)]
pub enum FullSize {
    /// It was run.
    Ran {
        /// How it went.
        verdict: Verdict,
        /// The input was the real one over this.
        divisor: usize,
        /// The bytes that no larger input fits in.
        limit: u64,
    },
    /// It proved nothing, for this reason.
    Spared(String),
}

/// Checks `entry` on the largest of the `scaled` inputs that fits.
pub(crate) fn check<P: Definition>(
    problem: &P,
    platform: Platform,
    entry: &Entry,
    scaled: &Scaled<'_, P::Input>,
    Memory { limit, free }: Memory,
) -> Result<FullSize> {
    let budget = problem.budgets().full_size;
    if budget == 0 {
        return Ok(FullSize::Spared(
            "this problem's scored cases are too much work for the simulator".to_owned(),
        ));
    }
    let ran = |verdict, divisor| FullSize::Ran {
        verdict,
        divisor,
        limit,
    };
    let copies = match Program::load(problem, &platform.simulator(Simulation::FAST), entry) {
        Ok(program) => 1 + u64::from(program.takes_host_arrays),
        Err(error) => return Ok(conclude(budget, Verdict::of_error(error)?, |it| ran(it, 1))),
    };
    let smallest_bytes = problem.least_traffic(&(scaled.make)(scaled.smallest));
    let divisors = std::iter::successors(Some(1), |divisor| Some(divisor * STEP));
    for divisor in divisors.take_while(|&divisor| divisor <= scaled.smallest) {
        let in_proportion = smallest_bytes * (scaled.smallest / divisor) as u64;
        let bytes = scaled.least_traffic.unwrap_or(in_proportion);
        let mut needs = Needs::of(bytes, copies);
        if problem.own_files().is_some() {
            // The answer comes from the reference, on a simulator of its own.
            needs.host += 2 * bytes;
        }
        if needs.least() > limit {
            continue;
        }
        if needs.least() > free {
            return Err(Error::Setup(format!(
                "running {} at its scored size takes {} of memory, and this machine has {} free; \
                 lower `memory_limit_mib` in course.toml, or grade on another",
                problem.info().name,
                text::size(needs.least()),
                text::size(free)
            )));
        }
        let simulation = Simulation::FAST.with_memory(needs.device_within(limit));
        let device = platform.simulator(simulation.with_budget(budget).stopping_when_wild());
        let (device, input) = (entry.scored_on(device), (scaled.make)(divisor));
        let mut trial = match Trial::staged(problem, &device, &input) {
            Err(Error::OutOfMemory { .. }) => continue,
            trial => trial.map_err(|error| Error::Setup(error.to_string()))?,
        };
        let outcome =
            Program::load(problem, &device, entry).and_then(|program| trial.run(&program));
        let verdict = trial.judge(outcome)?;
        if !verdict.has_error(Kind::Memory) {
            return Ok(conclude(budget, verdict, |it| ran(it, divisor)));
        }
    }
    let limit = text::size(limit);
    Ok(FullSize::Spared(format!("it needs over {limit} of memory")))
}

fn conclude(budget: u64, mut verdict: Verdict, ran: impl FnOnce(Verdict) -> FullSize) -> FullSize {
    verdict.printed.clear();
    let first = verdict.errors().next().map(|error| error.message.clone());
    let reason = match first {
        None => return ran(verdict),
        Some(_) if verdict.has_error(Kind::Timeout) => format!(
            "it ran past a budget of the simulator's, which gives kernels {} warp instructions",
            text::count(budget)
        ),
        Some(message) => message,
    };
    let is_unfinished = verdict.has_error(Kind::Timeout) && !verdict.has_error(Kind::Hang);
    let Some(mut verdict) = verdict.beyond_limits() else {
        return FullSize::Spared(reason);
    };
    if is_unfinished {
        verdict.presume_output();
    }
    ran(verdict)
}

/// The memory that one size takes. It is worked out and not measured, so that the same limit gives
/// the same size on every machine.
struct Needs {
    host: u64,
    /// Without the solution's scratch, or any padding.
    device: u64,
}

impl Needs {
    /// For inputs and outputs of `bytes` in all, of which the device holds this many `copies`.
    fn of(bytes: u64, copies: u64) -> Self {
        // The host holds the inputs, and both the right outputs and the real ones. A solution that
        // makes its own copy on the device is also handed one on the host.
        Self {
            host: BASE_BYTES + bytes * 3 / 2 + (copies - 1) * bytes,
            device: copies * bytes,
        }
    }

    /// The simulator keeps what a launch overwrites, which is taken to add a third.
    fn least(&self) -> u64 {
        self.host + self.device * 4 / 3
    }

    fn device_within(&self, limit: u64) -> u64 {
        (limit - self.host) * 3 / 4
    }
}
