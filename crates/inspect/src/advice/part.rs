//! How much of each of a kernel's costs lies in some of its code.

use gpu_common::Counters;
use gpu_common::model::Count;

use super::evidence::Evidence;
use crate::figures::ratio;

/// Some of a kernel's work. Each figure is a share of the kernel's whole, from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Part {
    pub(super) instructions: f64,
    /// Divisions, roots, doubles and the like.
    pub(super) slow_instructions: f64,
    /// Through shared memory and L1.
    pub(super) passes: f64,
    pub(super) barriers: f64,
    /// The time that a block takes with the card to itself.
    pub(super) waiting: f64,
}

impl Part {
    pub(super) const WHOLE: Self = Self {
        instructions: 1.0,
        slow_instructions: 1.0,
        passes: 1.0,
        barriers: 1.0,
        waiting: 1.0,
    };

    /// The part that lies in the lines with these counters.
    pub(super) fn of(kernel: &Evidence<'_>, lines: &Counters) -> Self {
        let share = |amount: fn(&Counters) -> u64| ratio(amount(lines), amount(kernel.total));
        Self {
            instructions: share(|it| it.warp_instructions),
            slow_instructions: share(|it| {
                it.special_function_instructions + it.double_instructions
            }),
            passes: share(passes),
            barriers: share(|it| it.barriers),
            waiting: waiting_ns(kernel, lines) / waiting_ns(kernel, kernel.total).max(1.0),
        }
    }

    /// The part that this many of the counted instructions make up, each of which takes one pass
    /// through shared memory or L1, and is waited for this long.
    pub(super) fn of_accesses(kernel: &Evidence<'_>, accesses: u64, latency_ns: f64) -> Self {
        Self {
            instructions: ratio(accesses, kernel.total.warp_instructions),
            passes: ratio(accesses, passes(kernel.total)),
            waiting: accesses as f64 * latency_ns / waiting_ns(kernel, kernel.total).max(1.0),
            ..Self::default()
        }
    }
}

fn passes(lines: &Counters) -> u64 {
    lines.shared_requests + lines.bank_conflicts + lines.global_requests() + lines.local_requests
}

/// Roughly how long warps wait in these lines, if each result is needed at once.
fn waiting_ns(kernel: &Evidence<'_>, lines: &Counters) -> f64 {
    let costs = &kernel.card.instructions;
    let waits = [
        (lines.warp_instructions, costs.float.latency_ns),
        (lines.special_function_instructions, costs.divide.latency_ns),
        (lines.branches, costs.branch.latency_ns),
        (lines.barriers, costs.barrier.latency_ns),
        (lines.shared_requests, costs.shared.latency_ns),
        (lines.bank_conflicts, costs.shared.busy_ns),
        (lines.local_requests, costs.l1.latency_ns),
        (lines.global_load_requests, load_latency_ns(kernel)),
    ];
    waits.iter().map(|&(count, ns)| count as f64 * ns).sum()
}

/// What an average load from global memory takes, by the share of sectors that get past L1 and L2.
pub(super) fn load_latency_ns(kernel: &Evidence<'_>) -> f64 {
    let asked = kernel.at_full_size(kernel.total.global_load_sectors);
    let reaching = |count| (kernel.sum(count) / asked.max(1.0)).min(1.0);
    let card = kernel.card;
    let (l1, l2, dram) = (
        card.instructions.l1.latency_ns,
        card.l2.latency_ns,
        card.dram.latency_ns,
    );
    l1 + reaching(Count::L2ReadSectors) * (l2 - l1) + reaching(Count::ReadSectors) * (dram - l2)
}
