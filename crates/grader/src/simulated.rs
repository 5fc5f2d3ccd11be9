//! A simulated run, summed by kernel: what a worker sends back for a profile.

use std::collections::HashMap;

use exercise::{Estimation, Floor, NoEstimate};
use gpu_common::LaunchProfile;
use gpu_common::model::{CardProfile, Demand, KernelEstimate, RunEstimate};
use serde::{Deserialize, Serialize};

/// About the most launches of one kernel that are sent.
const MOST_LAUNCHES: usize = 128;

/// A run as the simulator saw it. Times are estimates for the full size.
#[derive(Serialize, Deserialize)]
pub struct SimulatedRun {
    /// The card that they are estimates for.
    pub card: Box<CardProfile>,
    /// The whole run.
    pub ms: f64,
    /// The least that it could take.
    pub floor: Floor,
    /// The counters come from an input that is the real one over this.
    pub divisor: usize,
    /// The kernels, fills and copies, in the order in which they first ran.
    pub kernels: Vec<SimulatedKernel>,
    /// What each launch, fill, copy and wait asks, in order. Of very many, a few stand for the rest.
    pub demands: Vec<Demand>,
}

/// All the launches of one kernel.
#[derive(Serialize, Deserialize)]
pub struct SimulatedKernel {
    /// Their number, their time and its terms.
    pub estimate: KernelEstimate,
    /// The launch that takes longest.
    pub longest: Demand,
    /// The sum of their counters. A fill or a copy has none.
    pub counted: Option<LaunchProfile>,
}

impl SimulatedRun {
    /// Sums one entry's launches by kernel, since there may be too many of them to send.
    pub fn of(mut estimation: Estimation, card: CardProfile) -> Result<Self, String> {
        let estimate = match estimation.entries.pop() {
            Some(Ok(estimate)) => estimate,
            Some(Err(NoEstimate::Failed(reason))) => return Err(reason),
            _ => return Err("it runs too long for the simulator; try a smaller --case".to_owned()),
        };
        let kernel = |summed: KernelEstimate| {
            let launches = estimate
                .run
                .launches
                .iter()
                .filter(|it| it.demand.name == summed.name);
            let profiles = estimate
                .profiles
                .iter()
                .filter(|it| it.kernel == summed.name);
            Some(SimulatedKernel {
                longest: launches
                    .max_by(|a, b| a.ms.total_cmp(&b.ms))?
                    .demand
                    .clone(),
                counted: profiles.cloned().reduce(|mut sum, next| {
                    sum.absorb(next);
                    sum
                }),
                estimate: summed,
            })
        };
        Ok(Self {
            card: Box::new(card),
            ms: estimate.run.ms,
            floor: estimation.floor,
            divisor: estimate.divisor,
            demands: thinned(&estimate.run),
            kernels: estimate
                .run
                .by_kernel()
                .into_iter()
                .filter_map(kernel)
                .collect(),
        })
    }
}

/// Keeps launches from all through the run, and has each stand for those of its kernel that follow.
fn thinned(run: &RunEstimate) -> Vec<Demand> {
    let mut by_kernel: HashMap<&str, Vec<(usize, &Demand)>> = HashMap::new();
    for (place, launch) in run.launches.iter().enumerate() {
        let launches = by_kernel.entry(&launch.demand.name).or_default();
        launches.push((place, &launch.demand));
    }
    let mut kept = Vec::new();
    for launches in by_kernel.values() {
        for stretch in launches.chunks(launches.len().div_ceil(MOST_LAUNCHES)) {
            let (place, mut first) = (stretch[0].0, stretch[0].1.clone());
            first.repeats = stretch.iter().map(|(_, it)| it.repeats).sum();
            kept.push((place, first));
        }
    }
    kept.sort_by_key(|(place, _)| *place);
    kept.into_iter().map(|(_, demand)| demand).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thinned_run_takes_as_long() {
        let card = CardProfile::h100();
        let round = [Demand::copy(1 << 24), Demand::fill(4)];
        let run = RunEstimate::new(&card, round.iter().cycle().take(5000).cloned().collect());
        let thinned = RunEstimate::new(&card, thinned(&run));
        assert!(thinned.launches.len() <= 2 * MOST_LAUNCHES);
        assert!((thinned.ms / run.ms - 1.0).abs() < 0.01);
    }
}
