//! Runs a scored case on the simulator, to find the faults that only its size brings out.
//!
//! A capped grid, scratch of a fixed size and an index that passes through a `float` all pass the
//! small cases. This run takes the optimised code, checks bounds alone, and compares the output.

use gpu_common::model::STEP;
use gpu_common::{Error, Kind, Platform, Result, Simulation, text};
use serde::{Deserialize, Serialize};

use crate::{Entry, Problem, Program, Scaled, Trial, Verdict};

/// A solution that needs more warp instructions than this is spared the run.
const BUDGET: u64 = 1_000_000_000;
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
pub(crate) fn check<P: Problem>(
    platform: Platform,
    entry: &Entry,
    scaled: &Scaled<'_, P::Input>,
    Memory { limit, free }: Memory,
) -> Result<FullSize> {
    let ran = |verdict, divisor| FullSize::Ran {
        verdict,
        divisor,
        limit,
    };
    let copies = match Program::<P>::load(&platform.simulator(Simulation::FAST), entry) {
        Ok(program) => 1 + u64::from(program.takes_host_arrays),
        Err(error) => return Ok(conclude(Verdict::of_error(error)?, |it| ran(it, 1))),
    };
    let smallest_bytes = P::least_traffic(&(scaled.make)(scaled.smallest));
    let divisors = std::iter::successors(Some(1), |divisor| Some(divisor * STEP));
    for divisor in divisors.take_while(|&divisor| divisor <= scaled.smallest) {
        let needs = Needs::of(smallest_bytes * (scaled.smallest / divisor) as u64, copies);
        if needs.least() > limit {
            continue;
        }
        if needs.least() > free {
            return Err(Error::Setup(format!(
                "running {} at its scored size takes {} of memory, and this machine has {} free; \
                 lower `memory_limit_mib` in course.toml, or grade on another",
                P::INFO.name,
                text::size(needs.least()),
                text::size(free)
            )));
        }
        let simulation = Simulation::FAST.with_memory(needs.device_within(limit));
        let device = platform.simulator(simulation.with_budget(BUDGET).stopping_when_wild());
        let input = (scaled.make)(divisor);
        let mut trial = match Trial::<P>::staged(&device, &input) {
            Err(Error::OutOfMemory { .. }) => continue,
            trial => trial.map_err(|error| Error::Setup(error.to_string()))?,
        };
        let outcome = Program::load(&device, entry).and_then(|program| trial.run(&program));
        let verdict = trial.judge(outcome)?;
        if !verdict.has_error(Kind::Memory) {
            return Ok(conclude(verdict, |it| ran(it, divisor)));
        }
    }
    let limit = text::size(limit);
    Ok(FullSize::Spared(format!("it needs over {limit} of memory")))
}

fn conclude(mut verdict: Verdict, ran: impl FnOnce(Verdict) -> FullSize) -> FullSize {
    verdict.printed.clear();
    let first = verdict.errors().next().map(|error| error.message.clone());
    let reason = match first {
        None => return ran(verdict),
        Some(_) if verdict.has_error(Kind::Timeout) => format!(
            "it ran past a budget of the simulator's, which gives kernels {} warp instructions",
            text::count(BUDGET)
        ),
        Some(message) => message,
    };
    verdict
        .beyond_limits()
        .map_or(FullSize::Spared(reason), ran)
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
