//! Finds the few changes that would save most time, and puts them in plain words.
//!
//! Each rule looks for one fault in the counters, and says how its remedy would change what the
//! launches ask of the card. The time model is then run on the changed launches. So a fault in a
//! part of the card that is idle anyway saves nothing, and goes unsaid.

mod bound;
mod change;
mod coalescing;
mod evidence;
mod execution;
mod global_memory;
mod grid;
mod loops;
mod on_chip;
mod part;
mod repetition;
mod rule;
mod whole_run;

use gpu_common::Source;
use grader::SimulatedRun;

use self::change::saved_share;
use self::evidence::Evidence;
pub(crate) use self::rule::Advice;
use self::rule::{Fault, Saving};

const MOST_SHOWN: usize = 3;
/// A change that saves less of the run than this is not worth a student's time.
const LEAST_SHARE: f64 = 0.05;

const KERNEL_RULES: [fn(&Evidence<'_>) -> Option<Fault>; 17] = [
    coalescing::coalescing,
    global_memory::narrow_accesses,
    global_memory::atomics,
    on_chip::bank_conflicts,
    on_chip::barriers,
    on_chip::local_memory,
    execution::block_size,
    execution::divergence,
    execution::slow_arithmetic,
    repetition::same_for_every_thread,
    repetition::same_for_every_block,
    repetition::reloads,
    grid::idle_threads,
    grid::short_threads,
    grid::occupancy,
    grid::small_grid,
    grid::imbalance,
];

const RUN_RULES: [fn(&SimulatedRun) -> Option<Fault>; 4] = [
    whole_run::launches,
    whole_run::passes,
    whole_run::copies,
    whole_run::host_work,
];

/// The advice that saves most, first. If none saves enough, one piece says what bounds the run.
pub(super) fn advise(run: &SimulatedRun, source: &Source) -> Vec<Advice> {
    let kernels = run.kernels.iter();
    let kernels = kernels.filter_map(|kernel| Evidence::new(kernel, run, source));
    let faults = kernels
        .flat_map(|kernel| KERNEL_RULES.map(|rule| rule(&kernel)))
        .chain(RUN_RULES.map(|rule| rule(run)))
        .flatten();

    let mut advice: Vec<Advice> = by_kind(faults, run)
        .into_iter()
        .filter_map(|faults| joined(faults, run))
        .collect();
    let share = |advice: &Advice| advice.saving.map_or(0.0, |it| it.share);
    advice.retain(|it| share(it) >= LEAST_SHARE);
    advice.sort_by(|a, b| share(b).total_cmp(&share(a)));
    advice.truncate(MOST_SHOWN);
    if advice.is_empty() {
        advice.push(bound::what_limits(run, source));
    }
    advice
}

/// Groups the faults of each kind, the costliest first. Those that cost next to nothing are dropped.
fn by_kind(faults: impl Iterator<Item = Fault>, run: &SimulatedRun) -> Vec<Vec<Fault>> {
    let mut priced: Vec<(f64, Fault)> = faults
        .map(|fault| (saved_share(run, [&fault.change]), fault))
        .filter(|(share, _)| *share >= LEAST_SHARE / 5.0)
        .collect();
    priced.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut kinds: Vec<Vec<Fault>> = Vec::new();
    for (_, fault) in priced {
        match kinds.iter_mut().find(|it| it[0].kind == fault.kind) {
            Some(alike) => alike.push(fault),
            None => kinds.push(vec![fault]),
        }
    }
    kinds
}

/// One piece of advice in the words of the first fault, which saves what mending them all would.
fn joined(faults: Vec<Fault>, run: &SimulatedRun) -> Option<Advice> {
    let share = saved_share(run, faults.iter().map(|it| &it.change));
    let mut places = Vec::new();
    for place in faults.iter().flat_map(|it| &it.places) {
        if !places.contains(place) {
            places.push(place.clone());
        }
    }
    let first = faults.into_iter().next()?;
    Some(Advice {
        kind: first.kind,
        message: first.message,
        remedy: first.remedy,
        places,
        saving: Some(Saving {
            share,
            ms: share * run.ms,
        }),
    })
}
