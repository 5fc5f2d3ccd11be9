//! Estimates a launch's time from what the simulator saw of it.

use exercise::{Estimate, Estimation, Floor};
use gpu_common::model::{CardProfile, RunEstimate};
use grader::SimulatedRun;
use inspect::Speed;

use super::job::{Job, Outcome};

/// `counted` is from a surveyor for `card`.
pub(super) fn estimate(job: &Job, counted: &Outcome, card: &CardProfile) -> Option<Speed> {
    let (demand, profile) = (counted.demand.clone()?, counted.profile.clone()?);
    // No kernel needs to move more than its buffers hold, nor more than its threads ask for.
    let least_bytes = profile
        .total
        .global_bytes
        .min(job.buffer_sizes().iter().sum()) as f64;
    let estimate = Estimate {
        run: RunEstimate::new(card, vec![demand]),
        divisor: 1,
        is_cut_off: false,
        allocates: false,
        profiles: vec![profile],
    };
    let estimation = Estimation {
        impossible_ms: 0.0,
        failure: None,
        entries: vec![Ok(estimate)],
        floor: Floor::new(
            least_bytes,
            card.streaming_ms(least_bytes),
            None,
            &card.card(),
        ),
    };
    Speed::of(
        &SimulatedRun::of(estimation, card.clone()).ok()?,
        &job.source,
    )
}
