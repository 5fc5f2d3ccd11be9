//! Splits one solution's time on a card among its kernels. Outputs are not checked here.

use std::time::{Duration, Instant};

use gpu_common::{Clock, Device, Result};
use serde::{Deserialize, Serialize};

use crate::{Definition, Entry, Floor, Program, Trial};

/// The most rounds that count, and the time after which no further one is begun.
const ROUNDS: usize = 9;
const PATIENCE: Duration = Duration::from_secs(3);

/// Where a run's time went.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Breakdown {
    /// The whole run by the host's clock, with no events in its way.
    pub ms: f64,
    /// With the memory at its peak speed, if that is known.
    pub floor: Option<Floor>,
    /// The kernels, in the order in which they first ran.
    pub kernels: Vec<KernelTime>,
    /// The card's compute capability.
    pub capability: u32,
    /// How many SMs the card has.
    pub multiprocessors: u32,
}

/// All the launches of one kernel in a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KernelTime {
    /// Its name in the source.
    pub name: String,
    /// How many there were.
    pub launches: u64,
    /// The sum of their times.
    pub ms: f64,
}

/// Gives the round whose time is the median.
pub(crate) fn break_down<P: Definition>(
    problem: &P,
    card: &Device,
    entry: &Entry,
    params: &P::Params,
    seed: u32,
) -> Result<Breakdown> {
    let input = problem.input(params, seed);
    let program = Program::load(problem, card, entry)?;
    let mut trial = Trial::new(problem, card, &input)?;
    // The first run makes the events and grows the scratch.
    trial.time_launches(&program)?;

    let (start, mut rounds) = (Instant::now(), Vec::new());
    while rounds.is_empty() || (rounds.len() < ROUNDS && start.elapsed() < PATIENCE) {
        rounds.push((
            trial.time(&program, Clock::Host)?,
            trial.time_launches(&program)?,
        ));
    }
    rounds.sort_by_key(|(whole, _)| *whole);
    let (whole, launches) = rounds.swap_remove(rounds.len() / 2);
    let properties = card.properties();
    Ok(Breakdown {
        ms: 1e3 * whole.as_secs_f64(),
        floor: Floor::at_peak(
            problem.least_traffic(&input),
            problem.arithmetic(params),
            &properties.card,
        ),
        kernels: by_kernel(launches),
        capability: properties.capability,
        multiprocessors: properties.multiprocessors,
    })
}

fn by_kernel(launches: Vec<(String, Duration)>) -> Vec<KernelTime> {
    let mut kernels: Vec<KernelTime> = Vec::new();
    for (name, time) in launches {
        let ms = 1e3 * time.as_secs_f64();
        match kernels.iter_mut().find(|kernel| kernel.name == name) {
            Some(kernel) => (kernel.launches, kernel.ms) = (kernel.launches + 1, kernel.ms + ms),
            None => kernels.push(KernelTime {
                name,
                launches: 1,
                ms,
            }),
        }
    }
    kernels
}
