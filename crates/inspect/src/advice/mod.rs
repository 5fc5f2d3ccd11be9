//! Picks the few things that cost most, and puts them in plain words.
//!
//! Each rule looks for one fault in the counters. It prices the fault at the share that it has of
//! some term of the time model, so a fault in a part of the card that is idle anyway goes unsaid.

mod execution;
mod memory;
mod rule;
mod whole_run;

use gpu_common::Source;
use grader::SimulatedRun;

pub(crate) use self::rule::Advice;
use self::rule::Evidence;

const MOST_SHOWN: usize = 3;
/// A fault that costs less of the run than this is not worth a student's time.
const LEAST_SHARE: f64 = 0.08;

const RULES: [fn(&Evidence<'_>) -> Option<Advice>; 12] = [
    memory::coalescing,
    memory::narrow_accesses,
    memory::bank_conflicts,
    memory::atomics,
    memory::local_memory,
    execution::divergence,
    execution::slow_arithmetic,
    execution::long_threads,
    execution::short_threads,
    execution::barriers,
    execution::occupancy,
    execution::idle_card,
];

/// At least one piece of advice, the costliest first.
pub(super) fn advise(run: &SimulatedRun, source: &Source) -> Vec<Advice> {
    let kernels = run
        .kernels
        .iter()
        .filter_map(|kernel| Evidence::new(kernel, &run.card, source));
    let mut found: Vec<Advice> = kernels
        .flat_map(|kernel| RULES.map(|rule| rule(&kernel)))
        .flatten()
        .collect();
    found.extend(
        [
            whole_run::launches(run),
            whole_run::passes(run),
            whole_run::copies(run),
            whole_run::host_work(run),
        ]
        .into_iter()
        .flatten(),
    );

    let mut advice = merged(found);
    advice.retain(|it| it.ms >= LEAST_SHARE * run.ms);
    advice.truncate(MOST_SHOWN);
    if advice.is_empty() || whole_run::is_near_the_floor(run) {
        return vec![whole_run::bound(run)];
    }
    advice
}

/// Makes one piece of advice of each kind, in the words of its costliest.
fn merged(mut found: Vec<Advice>) -> Vec<Advice> {
    let costliest_first = |a: &Advice, b: &Advice| b.ms.total_cmp(&a.ms);
    found.retain(|it| it.ms.is_finite());
    found.sort_by(costliest_first);
    let mut merged: Vec<Advice> = Vec::new();
    for mut advice in found {
        let Some(first) = merged.iter_mut().find(|it| it.kind == advice.kind) else {
            merged.push(advice);
            continue;
        };
        advice
            .places
            .retain(|place| advice.ms >= LEAST_SHARE * first.ms && !first.places.contains(place));
        first.places.extend(advice.places);
        first.ms += advice.ms;
    }
    merged.sort_by(costliest_first);
    merged
}
