//! The executor: runs a block's warps, each 32 lanes an operation at a time.

mod access;
mod area;
mod barrier;
mod block;
mod calls;
mod collective;
mod copy;
mod deadlock;
mod fault;
mod host;
mod inputs;
mod printf;
mod runtime;
mod sample;
mod task;
mod transfer;
mod warp;

pub(crate) use block::{Block, Turn};
pub(crate) use runtime::{Heap, Output};

use diagnostic::Kind;

use crate::finding::Findings;
use crate::kernel::{Kernel, PlaceId};
use crate::memory::{Buffer, Memory};
use crate::observe::Observer;
use crate::{Card, Shape, Texture};

/// All that stays the same while a grid runs.
pub(crate) struct Launch<'a> {
    pub(crate) kernel: &'a Kernel,
    pub(crate) card: Card,
    pub(crate) shape: Shape,
    pub(crate) arguments: &'a Buffer,
    pub(crate) memory: &'a Memory,
    /// The texture objects, by their numbers less one.
    pub(crate) textures: &'a [Option<Texture>],
    /// The address of a cooperative launch's barrier, or else 0.
    pub(crate) grid_barrier: u64,
}

impl Launch<'_> {
    /// The warps in a block.
    pub(crate) fn warps(&self) -> usize {
        self.shape.block_warps() as usize
    }

    /// A block's shared memory, static and dynamic together.
    pub(crate) fn shared_bytes(&self) -> u32 {
        self.kernel.static_shared_bytes + self.shape.shared_bytes
    }
}

/// Runs blocks on one core.
pub(crate) struct Executor<'a, O> {
    pub(crate) launch: &'a Launch<'a>,
    pub(crate) observer: O,
    pub(crate) log: Log,
    /// The most warp instructions that it may run.
    pub(crate) budget: u64,
    /// Whether to keep what it takes to undo the writes to device memory.
    pub(crate) is_undoable: bool,
}

/// What an executor has done so far.
#[derive(Default)]
pub(crate) struct Log {
    pub(crate) findings: Findings<PlaceId>,
    pub(crate) output: Output,
    pub(crate) heap: Heap,
    /// Warp instructions run.
    pub(crate) instructions: u64,
    /// How many writes have changed a value in shared memory or in device memory.
    pub(crate) changes: u64,
    /// How many of those were to device memory.
    pub(crate) global_changes: u64,
    /// How many requests have read device memory in a way that sees other blocks' writes.
    pub(crate) polls: u64,
    /// How many accesses were nowhere near any array.
    pub(crate) wild_accesses: u64,
}

/// The launch cannot go on. The log has a finding of this kind that says why.
#[derive(Clone, Copy)]
pub(crate) struct Stop(pub(crate) Kind);

/// One warp in motion, with all that it can reach.
struct Running<'r, 'a, O: Observer> {
    executor: &'r mut Executor<'a, O>,
    launch: &'a Launch<'a>,
    warp: &'r mut warp::Warp,
    block: &'r mut block::Common<O::Block>,
}
