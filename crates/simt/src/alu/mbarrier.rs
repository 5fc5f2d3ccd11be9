//! An `mbarrier`: 64 bits of shared memory, which each arrival changes as an atomic would.
//!
//! From the lowest bit: the parity of the phase, the arrivals that it still awaits, the arrivals that
//! every phase awaits, and the bytes that it still awaits. The last may be negative for a while.

use ptx::ArrivalKind;

use super::{Atomic, Form};

/// The bits of each count of arrivals.
pub(crate) const COUNT_BITS: u64 = 20;
/// Where the count of the awaited arrivals starts.
pub(crate) const PENDING: u64 = 1;
const EXPECTED: u64 = PENDING + COUNT_BITS;
const BYTES: u64 = EXPECTED + COUNT_BITS;

/// A new barrier is its count of arrivals times this.
pub(crate) const FRESH: u64 = 1 << PENDING | 1 << EXPECTED;

/// The atomic, whose operand has a count of arrivals in its low half and of bytes in its high one.
pub(crate) fn arrival(kind: ArrivalKind) -> Atomic {
    let update: fn(u64, u64, u64) -> u64 = match kind {
        ArrivalKind::Expect | ArrivalKind::AfterCopies => |old, it, _| arrive(old, it, 0, it >> 32),
        ArrivalKind::Drop => |old, it, _| arrive(old, it, it, it >> 32),
        ArrivalKind::Complete => |old, it, _| arrive(old, it, 0, (it >> 32).wrapping_neg()),
    };
    Atomic {
        in_global: update,
        in_shared: update,
        form: Form::Arrival,
    }
}

fn arrive(old: u64, arriving: u64, leaving: u64, more_bytes: u64) -> u64 {
    let less = |field: u64, count| (old >> field).wrapping_sub(count) % (1 << COUNT_BITS);
    let (pending, expected) = (less(PENDING, arriving), less(EXPECTED, leaving));
    let bytes = (old >> BYTES).wrapping_add(more_bytes) << BYTES;
    if pending == 0 && bytes == 0 {
        (!old & 1) | (expected * FRESH)
    } else {
        old & 1 | pending << PENDING | expected << EXPECTED | bytes
    }
}
