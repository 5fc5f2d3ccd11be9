//! Estimates the times of a case that is too large for the simulator.
//!
//! The solutions run on shrunken inputs, each four times the size of the one before, for as long
//! as their budgets last. The last two sizes that a solution reached are extrapolated to the real
//! size. One that reaches the real size needs no extrapolating, so whatever it does only to large
//! inputs, such as stopping early, is seen. One entry's runs may be judged too: their findings, and
//! their outputs unless a launch was sampled.

mod climb;
mod plan;

use std::cell::LazyCell;

use gpu_common::{CacheEntry, Result};

use self::climb::{Climb, climb};
pub use self::plan::{Estimate, EstimatePlan, Estimation, FailedSize, NoEstimate};
use crate::{Definition, Entry, Floor};

/// The seed of the estimates that are kept. With a grade's own, which is fresh, none would be used again.
const KEPT_SEED: u32 = 1;

/// Estimates the times of `entries` on the case of this name. The first sets the pace for the others.
pub(crate) fn estimate<P: Definition>(
    problem: &P,
    entries: &[Entry],
    (case, params): (&str, &P::Params),
    plan: &EstimatePlan,
) -> Result<Estimation> {
    let [scaled, kept] =
        [plan.seed, KEPT_SEED].map(|seed| LazyCell::new(move || problem.scaled(params, seed)));
    let mut climbs: Vec<Climb> = Vec::new();
    for (place, entry) in entries.iter().enumerate() {
        let (is_judged, pace) = (plan.judged == Some(place), climbs.first());
        climbs.push(if plan.keeps_others && !is_judged {
            let EstimatePlan {
                card,
                hopeless,
                counters,
                ..
            } = plan;
            let compiler = plan.compiler.find()?.to_string();
            let pace_ms = pace.map(|it| &it.ms_by_size);
            let key = (
                problem.info().name,
                problem.own_files(),
                case,
                entry,
                compiler,
                card,
                hopeless,
                counters,
                pace_ms,
            );
            let place = CacheEntry::of_this_build("estimates-1", &format!("{key:?}"));
            place.get_or_make(|| climb(problem, entry, &kept, plan, false, pace))?
        } else {
            climb(problem, entry, &scaled, plan, is_judged, pace)?
        });
    }

    let furthest = climbs.iter().rev().max_by_key(|it| it.ms_by_size.len());
    let bytes = furthest.map_or(0.0, |it| it.least_traffic);
    let card = plan.card.card();
    let beyond_l2 = (bytes - card.l2_bytes as f64).max(0.0);
    let at_peak_ms = card
        .peak_bandwidth()
        .map_or(0.0, |peak| 1e3 * beyond_l2 / peak);
    Ok(Estimation {
        failure: climbs.iter_mut().find_map(|it| it.failure.take()),
        // A profile may be of a card that is faster than the one that it is taken for.
        impossible_ms: at_peak_ms.min(plan.card.streaming_ms(beyond_l2)),
        entries: climbs.into_iter().map(|it| it.outcome).collect(),
        floor: Floor::new(
            bytes,
            plan.card.streaming_ms(bytes),
            problem.arithmetic(params),
            &card,
        ),
    })
}
