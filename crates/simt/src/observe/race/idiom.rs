//! The ways in which two accesses that nothing orders can be right, or do no harm.
//!
//! The memory model has said by now that they race, taking `volatile` for an ordinary access as
//! CUDA C++ does. Each idiom is judged on those two accesses alone.

use ptx::{AtomicOp, Ordering, Scope};

use crate::kernel::{MemoryOp, Purpose};

/// Why a race is only a warning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Idiom {
    /// Lanes of one warp use `volatile`, and trust that they move in step.
    Lockstep,
    /// A shuffle or a vote stands where `__syncwarp` should.
    Shuffle,
    /// A flag or a lock hands the data over, but a fence is missing.
    Unfenced,
    /// A `volatile` store stands in for an atomic one.
    VolatileStore,
    /// A read only decides whether an atomic is worth doing.
    Peek,
    /// A read only decides on a store, and every thread that makes that stores one value.
    OneValue,
    /// Nothing comes of what was read.
    Unused,
}

/// Two accesses to one place, of which at least one writes.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    /// The earlier comes first.
    pub(super) ops: [&'a MemoryOp; 2],
    pub(super) same_block: bool,
    pub(super) same_warp: bool,
}

impl<'a> Pair<'a> {
    /// Whether both are atomic or `volatile`, and each one's scope takes in the other.
    pub(super) fn is_strong(self) -> bool {
        self.ops
            .iter()
            .all(|op| op.is_strong() && (self.same_block || op.scope > Scope::Block))
    }

    pub(super) fn in_library(self) -> bool {
        self.ops.iter().all(|op| op.in_library)
    }

    /// The load and the other, if one is a load.
    pub(super) fn load_and_write(self) -> Option<(&'a MemoryOp, &'a MemoryOp)> {
        let [a, b] = self.ops;
        [(a, b), (b, a)]
            .into_iter()
            .find(|(load, _)| !load.writes())
    }

    /// Whether they need no order at all.
    pub(super) fn is_right(self) -> bool {
        if self.is_strong() {
            // `volatile` passes for atomic where it makes a flag, or only reads what an atomic wrote.
            let is_flag = self.ops.iter().any(|op| op.usage.is_awaited) || self.in_library();
            let [a, b] = self.ops;
            let suits = |one: &MemoryOp, other: &MemoryOp| {
                let has_a_load = !one.writes() || !other.writes();
                !is_volatile(one) || !is_volatile(other) && has_a_load
            };
            return is_flag || suits(a, b) && suits(b, a);
        }
        // A stale guess only sends a compare-and-swap round its loop again.
        self.load_and_write().is_some_and(|(load, write)| {
            let Some(AtomicOp::Cas) = write.atomic().filter(|_| write.usage.is_awaited) else {
                return false;
            };
            let is_in_scope = self.same_block || write.scope > Scope::Block;
            is_in_scope
                && (load.usage.is_guess || !load.usage.is_kept && load.usage.leads_to(write.usage))
        })
    }

    /// The idiom that the code alone shows them to be.
    pub(super) fn idiom(self) -> Option<Idiom> {
        let volatile = self.ops.map(is_volatile);
        if self.is_strong() && volatile.contains(&false) {
            return Some(Idiom::VolatileStore);
        }
        if self.same_warp && volatile.contains(&true) {
            return Some(Idiom::Lockstep);
        }
        let (load, write) = self.load_and_write()?;
        let checks_again = match write.atomic()? {
            AtomicOp::Min | AtomicOp::Max => true,
            AtomicOp::And | AtomicOp::Or | AtomicOp::Cas | AtomicOp::Exch => !load.usage.is_bound,
            _ => false,
        };
        (checks_again && !load.usage.is_kept && load.usage.leads_to(write.usage))
            .then_some(Idiom::Peek)
    }

    /// The idiom that they are if an [`Inquiry`](super::Inquiry) bears it out.
    pub(super) fn possible_idiom(self) -> Option<Idiom> {
        let (MemoryOp { usage, purpose, .. }, write) = self.load_and_write()?;
        if *purpose != Purpose::Plain {
            None
        } else if write.atomic().is_none()
            && !usage.is_kept
            && !usage.is_bound
            && usage.leads_to(write.usage)
        {
            Some(Idiom::OneValue)
        } else {
            (!usage.is_always_used).then_some(Idiom::Unused)
        }
    }
}

fn is_volatile(op: &MemoryOp) -> bool {
    op.ordering == Ordering::Volatile
}
