//! Finds a lock that is taken with no fence after it, whichever thread took it first here.
//!
//! The first holder has nothing to acquire, so no race shows. But threads that share a lock may
//! come to it in any order, and had this one come second, it would have raced.

use std::collections::HashMap;

use ptx::{Ordering, Scope};

use super::shadow::Stamp;
use crate::kernel::MemoryOp;
use crate::shape::WarpId;

/// A word, by memory and offset.
type Lock = (u64, u32);

/// The time of what has not happened.
const NEVER: u32 = u32::MAX;

/// The times at which a warp held a lock.
struct Hold {
    lock: Lock,
    taken: u32,
    /// When it first fenced its block, and the grid.
    fenced: [u32; 2],
    freed: u32,
}

/// Each warp's holds, by block and warp, oldest first.
#[derive(Default)]
pub(super) struct Locks(HashMap<(u32, usize), Vec<Hold>>);

impl Locks {
    /// Notes a strong write that changed `lock`. One that a loop waits on takes it; another frees it.
    pub(super) fn change(&mut self, warp: WarpId, lock: Lock, op: &MemoryOp, now: u32) {
        let holds = self.0.entry((warp.block, warp.index)).or_default();
        if op.usage.is_awaited {
            // What is never freed was no lock, but some other use of a compare-and-swap.
            holds.pop_if(|hold| hold.freed == NEVER);
            holds.push(Hold {
                lock,
                taken: now,
                fenced: [NEVER; 2],
                freed: NEVER,
            });
            if matches!(op.ordering, Ordering::Acquire | Ordering::AcqRel) {
                self.fence(warp, op.scope, now);
            }
        } else if let Some(hold) = holds.last_mut().filter(|hold| hold.lock == lock) {
            hold.freed = hold.freed.min(now);
        }
    }

    pub(super) fn fence(&mut self, warp: WarpId, scope: Scope, now: u32) {
        if let Some(hold) = self
            .0
            .get_mut(&(warp.block, warp.index))
            .and_then(|holds| holds.last_mut())
        {
            let reached = if scope == Scope::Block { 1 } else { 2 };
            hold.fenced[..reached]
                .iter_mut()
                .for_each(|time| *time = now.min(*time));
        }
    }

    /// Whether `earlier` was made under the lock that `warp` now holds, before a fence that reaches it.
    pub(super) fn was_unfenced(&self, earlier: Stamp, warp: WarpId) -> bool {
        let holds = |block, index| self.0.get(&(block, index)).map_or(&[][..], Vec::as_slice);
        let block = earlier.thread(warp.block).block;
        let theirs = holds(block, earlier.warp());
        let begun = &theirs[..theirs.partition_point(|hold| hold.taken <= earlier.time)];
        begun
            .last()
            .zip(holds(warp.block, warp.index).last())
            .is_some_and(|(theirs, ours)| {
                let fenced = theirs.fenced[usize::from(block != warp.block)];
                (theirs.lock, ours.freed) == (ours.lock, NEVER)
                    && theirs.freed != NEVER
                    && earlier.time < fenced.min(theirs.freed)
            })
    }
}
