//! A simulated run, summed by kernel: what a worker sends back for a profile.

use exercise::{Estimation, NoEstimate};
use gpu_common::LaunchProfile;
use gpu_common::model::{CardProfile, Demand, KernelEstimate};
use serde::{Deserialize, Serialize};

/// A run as the simulator saw it. Times are estimates for the full size.
#[derive(Serialize, Deserialize)]
pub struct SimulatedRun {
    /// The card that they are estimates for.
    pub card: Box<CardProfile>,
    /// The whole run.
    pub ms: f64,
    /// The least possible traffic.
    pub floor_ms: f64,
    /// The counters come from an input that is the real one over this.
    pub divisor: usize,
    /// The kernels, fills and copies, in the order in which they first ran.
    pub kernels: Vec<SimulatedKernel>,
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
                counted: profiles.cloned().reduce(added),
                estimate: summed,
            })
        };
        Ok(Self {
            card: Box::new(card),
            ms: estimate.run.ms,
            floor_ms: estimation.floor_ms,
            divisor: estimate.divisor,
            kernels: estimate
                .run
                .by_kernel()
                .into_iter()
                .filter_map(kernel)
                .collect(),
        })
    }
}

fn added(mut sum: LaunchProfile, next: LaunchProfile) -> LaunchProfile {
    sum.total += next.total;
    for line in next.lines {
        match sum
            .lines
            .binary_search_by(|it| (&it.file, it.line).cmp(&(&line.file, line.line)))
        {
            Ok(index) => sum.lines[index].counters += line.counters,
            Err(index) => sum.lines.insert(index, line),
        }
    }
    sum
}
