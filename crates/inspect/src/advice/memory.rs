//! Faults in how a kernel uses memory.

use gpu_common::Counters;
use gpu_common::model::Term;

use super::rule::{Advice, Evidence};
use crate::figures::ratio;

const SECTOR_BYTES: u64 = 32;
/// What a warp moves when its lanes take neighbouring words.
const COALESCED_SECTORS: u64 = 4;

pub(super) fn coalescing(kernel: &Evidence<'_>) -> Option<Advice> {
    let (places, line) = kernel.worst(wasted_sectors)?;
    let (what, used) = worse_side(line);
    let wasted = kernel
        .counted
        .lines
        .iter()
        .map(|it| wasted_sectors(&it.counters))
        .sum();
    Some(Advice {
        kind: "coalescing",
        message: format!(
            "In `{}`, {what} {used:.0} of every 32 bytes moved.",
            kernel.name
        ),
        remedy: "Memory moves in 32-byte sectors. Where the order is yours to choose, have neighbouring threads touch neighbouring elements, and do any reordering in shared memory.",
        places,
        ms: ratio(wasted, kernel.total.sectors())
            * kernel.ms(&[Term::Dram, Term::L2, Term::Shared]),
    })
}

/// The sectors beyond those that a line needs, if it moves about twice as many or more. A request
/// may have those of one word a lane, so a warp that reads a single word wastes nothing.
fn wasted_sectors(line: &Counters) -> u64 {
    let needed = (COALESCED_SECTORS * line.global_requests()).max(line.global_bytes / SECTOR_BYTES);
    if ratio(line.sectors(), needed) > 1.8 {
        line.sectors() - needed
    } else {
        0
    }
}

/// Which of a line's accesses are at fault, and the bytes of a sector that they use. Bytes are
/// counted for loads and stores together, so each request is taken to want as many.
fn worse_side(line: &Counters) -> (&'static str, f64) {
    let load = ratio(line.global_load_sectors, line.global_load_requests);
    let store = ratio(line.global_store_sectors, line.global_store_requests);
    let (what, sectors) = if load > 2.0 * store {
        ("this load uses", load)
    } else if store > 2.0 * load {
        ("this store uses", store)
    } else {
        (
            "these loads and stores use",
            ratio(line.sectors(), line.global_requests()),
        )
    };
    (
        what,
        ratio(line.global_bytes, line.global_requests()) / sectors,
    )
}

pub(super) fn narrow_accesses(kernel: &Evidence<'_>) -> Option<Advice> {
    let narrow = |line: &Counters| {
        let is_a_byte_a_lane =
            (24.0..=32.0).contains(&ratio(line.global_bytes, line.global_requests()));
        if is_a_byte_a_lane && line.simt_efficiency() > Some(0.9) {
            line.global_requests()
        } else {
            0
        }
    };
    let (places, line) = kernel.worst(narrow)?;
    let bytes = ratio(line.global_bytes, line.global_requests());
    Some(Advice {
        kind: "narrow",
        message: format!(
            "In `{}`, a whole warp's access here brings only {bytes:.0} bytes, where it could bring 128 or more.",
            kernel.name
        ),
        remedy: "Give a thread several neighbouring elements, move them as one uchar4 or int4, and keep in registers what its next element needs too.",
        places,
        ms: 0.75
            * ratio(line.global_requests(), passes_through_l1(kernel.total))
            * kernel.ms(&[Term::Issue, Term::Shared]),
    })
}

pub(super) fn bank_conflicts(kernel: &Evidence<'_>) -> Option<Advice> {
    let (places, line) = kernel.worst(|it| it.bank_conflicts)?;
    let passes = 1.0 + ratio(line.bank_conflicts, line.shared_requests);
    (passes >= 1.5).then(|| Advice {
        kind: "bank-conflicts",
        message: format!("In `{}`, each access to shared memory here takes {passes:.0} passes, as lanes want different words of one bank.", kernel.name),
        remedy: if kernel.total.tensor_instructions > 0 {
            "A matrix is loaded eight rows at a time, 16 bytes of each. Pad each row of a tile by 16 bytes, or swizzle its pieces."
        } else {
            "Word w is in bank w % 32. Have neighbouring threads use neighbouring words, or pad each row of a tile by one element."
        },
        places,
        ms: ratio(kernel.total.bank_conflicts, passes_through_l1(kernel.total)) * kernel.ms(&[Term::Shared]),
    })
}

pub(super) fn atomics(kernel: &Evidence<'_>) -> Option<Advice> {
    let (places, _) = kernel.worst(|it| it.global_atomics)?;
    Some(Advice {
        kind: "atomics",
        message: format!(
            "In `{}`, atomics on global memory queue up: those on one address go one at a time.",
            kernel.name
        ),
        remedy: "Combine values within the warp or the block first, and make one atomic of the result.",
        places,
        ms: kernel.ms(&[Term::Atomics]),
    })
}

pub(super) fn local_memory(kernel: &Evidence<'_>) -> Option<Advice> {
    let (places, _) = kernel.worst(|it| it.local_requests)?;
    Some(Advice {
        kind: "local-memory",
        message: format!(
            "In `{}`, a thread's own variables are in local memory, which is as far away as global memory.",
            kernel.name
        ),
        remedy: "An array stays in registers only if it is small, and every index is known when compiling. Unroll the loop, or use shared memory.",
        places,
        ms: ratio(kernel.total.local_requests, passes_through_l1(kernel.total))
            * kernel.ms(&[Term::Shared, Term::Latency]),
    })
}

/// All that goes through the unit of [`Term::Shared`].
pub(super) fn passes_through_l1(total: &Counters) -> u64 {
    total.shared_requests
        + total.bank_conflicts
        + total.global_requests()
        + total.local_requests
        + total.barriers
}
