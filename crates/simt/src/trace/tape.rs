//! The record of what one block did.

use std::ops::Range;

use crate::kernel::{MemoryOp, PlaceId, SegmentId, Site, Value};
use crate::registers::{LANES, Mask, Row};

/// One thing that some lanes of a warp did.
pub(super) struct Entry {
    /// How many segments the whole launch had entered.
    pub(super) time: u64,
    pub(super) warp: usize,
    pub(super) segment: SegmentId,
    pub(super) place: PlaceId,
    /// The lanes that came this way, and those of them that the guard let through.
    pub(super) path: Mask,
    pub(super) mask: Mask,
    pub(super) event: Event,
}

pub(super) enum Event {
    /// They ran something that is not recorded.
    Ran,
    Flow(Flow),
    Request(Box<Request>),
    /// They gave these bits, which are in this register, to one of the kernel's named variables.
    Assigned(usize, Value, Box<[u64; LANES]>),
    /// They reached the end of the segment.
    Ended,
    /// They returned from a subroutine, and these registers are as before the call.
    Restored(Vec<Value>),
}

/// Some registers were worked out from others.
pub(super) struct Flow {
    pub(super) from: Vec<Value>,
    pub(super) to: Vec<Value>,
    pub(super) reach: Reach,
}

/// Whose registers a lane's results are made of.
pub(super) enum Reach {
    Own,
    /// Those of all the lanes that took part.
    All,
    /// A shuffle: those of the lane that the row names, as the register chose.
    Lane(Box<Row>, Value),
}

/// A load, a store or an atomic.
pub(super) struct Request {
    pub(super) site: Site,
    pub(super) addresses: [u64; LANES],
    /// The contents of the instruction's values and of its results.
    pub(super) given: Vec<Row>,
    pub(super) taken: Vec<Row>,
    /// The lanes whose access was not refused.
    pub(super) served: Mask,
    /// Its places among the launch's writes to device memory. If it is none, it comes before these.
    pub(super) writes: Range<u64>,
}

impl Request {
    /// What a lane stored, or an atomic's operand.
    pub(super) fn given(&self, op: &MemoryOp, lane: usize) -> Vec<u8> {
        bytes(&self.given, op, lane)
    }

    /// What a lane loaded.
    pub(super) fn taken(&self, op: &MemoryOp, lane: usize) -> Vec<u8> {
        bytes(&self.taken, op, lane)
    }

    pub(super) fn span(&self, op: &MemoryOp, lane: usize) -> Range<u64> {
        self.addresses[lane]..self.addresses[lane].saturating_add(op.size.into())
    }
}

fn bytes(rows: &[Row], op: &MemoryOp, lane: usize) -> Vec<u8> {
    let parts = rows.iter().map(|row| row[lane].to_le_bytes());
    let bytes = parts.flat_map(|part| part.into_iter().take(op.part_size as usize));
    bytes.take(op.size as usize).collect()
}
