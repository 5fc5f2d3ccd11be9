//! Faults in how a kernel uses global memory: a few bytes at a time, or with atomics that queue.

use gpu_common::Counters;
use gpu_common::model::Count::*;

use super::change::{Change, ISSUING};
use super::evidence::Evidence;
use super::grid::with_four_elements_a_thread;
use super::rule::Fault;
use crate::figures::ratio;

/// How many atomics are taken to become one: a block of 256 threads has this many warps.
const COMBINED_ATOMICS: f64 = 8.0;

pub(super) fn narrow_accesses(kernel: &Evidence<'_>) -> Option<Fault> {
    let bytes_each = |line: &Counters| ratio(line.global_bytes, line.global_requests());
    let narrow = |line: &Counters| {
        let is_narrow =
            (24.0..=32.0).contains(&bytes_each(line)) && line.simt_efficiency() > Some(0.9);
        if is_narrow { line.global_requests() } else { 0 }
    };
    let (places, line) = kernel.worst(narrow)?;
    let all: u64 = kernel
        .counted
        .lines
        .iter()
        .map(|it| narrow(&it.counters))
        .sum();
    let share = ratio(
        all,
        kernel.total.global_requests() + kernel.total.shared_requests,
    );
    (share > 0.5).then(|| Fault {
        kind: "narrow",
        message: format!(
            "In `{}`, a whole warp's access here brings only {:.0} bytes, where it could bring 128 or more.",
            kernel.name,
            bytes_each(&line)
        ),
        remedy: "Give a thread several neighbouring elements, move them as one uchar4 or int4, and keep in registers what its next element needs too.",
        places,
        // One access then does for four, and needs one address.
        change: with_four_elements_a_thread(kernel)
            .times(&[SharedNs], 1.0 - 0.75 * share)
            .times(&ISSUING, 1.0 - 0.25 * share),
    })
}

pub(super) fn atomics(kernel: &Evidence<'_>) -> Option<Fault> {
    let (places, _) = kernel.worst(|it| it.global_atomics)?;
    Some(Fault {
        kind: "atomics",
        message: format!(
            "In `{}`, atomics on global memory queue up: those on one address go one at a time.",
            kernel.name
        ),
        remedy: "Combine values within the warp or the block first, and make one atomic of the result.",
        places,
        change: Change::of(kernel).times(&[Atomics, HottestAtomics], 1.0 / COMBINED_ATOMICS),
    })
}
