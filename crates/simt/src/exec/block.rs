//! A running block's state: its warps and its shared memory.

use std::hash::{Hash, Hasher};

use super::warp::Warp;
use crate::kernel::PlaceId;
use crate::shape::Thread;

/// The barriers of a block. `__syncthreads` is number 0.
pub(super) const BARRIERS: usize = 16;

/// Room for one block to run in. It is used again for later blocks.
pub(crate) struct Block<W> {
    pub(super) warps: Vec<Warp>,
    pub(super) common: Common<W>,
}

/// What a block's warps have in common.
pub(super) struct Common<W> {
    pub(super) index: u32,
    pub(super) shared: Vec<u32>,
    /// For each barrier, how many threads have announced themselves without waiting.
    pub(super) arrivals: [u32; BARRIERS],
    /// The executor's count of instructions at the block's time zero.
    pub(super) clock_start: u64,
    /// Whether it has run long enough for this turn.
    pub(super) is_due: bool,
    /// The observer's own state.
    pub(super) watched: W,
}

/// How a block's turn ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Turn {
    Finished,
    /// It has run for long, or is waiting for memory to change.
    Paused,
    /// Its first thread has called a function that only the host can answer.
    CallsHost,
}

/// Threads of one block that are at one place.
pub(crate) struct Whereabouts {
    pub(super) segment: u32,
    pub(crate) place: PlaceId,
    /// Whether they wait for other threads there.
    pub(crate) waits: bool,
    pub(crate) first: Thread,
    pub(crate) threads: u32,
}

/// Hashes all that decides what the block will do next, given the same device memory.
impl<W> Hash for Block<W> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for warp in &self.warps {
            (
                &warp.registers.rows,
                &warp.registers.predicates,
                &warp.local,
                &warp.stacks,
            )
                .hash(state);
            (
                &warp.ready,
                &warp.asleep,
                &warp.at_collective,
                &warp.at_barrier,
            )
                .hash(state);
        }
        self.common.shared.hash(state);
        self.common.arrivals.hash(state);
    }
}
