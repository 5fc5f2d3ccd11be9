//! What a launch leaves behind besides memory: findings, printed text and counts.

use diagnostic::Kind;

use crate::finding::{Findings, Likeness};
use crate::kernel::PlaceId;
use crate::{Finding, OUTPUT_LIMIT};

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

impl Log {
    /// Records the finding that ends the launch.
    pub(crate) fn stop(&mut self, finding: Finding, place: PlaceId, block: u32) -> Stop {
        let kind = finding.kind;
        self.findings
            .add(Likeness::new(kind, [place; 2], 0), block.into(), 1, || {
                finding
            });
        Stop(kind)
    }
}

/// Printed text, in pieces that know which block printed them.
#[derive(Default)]
pub(crate) struct Output {
    pub(crate) pieces: Vec<(u32, String)>,
    bytes: usize,
}

impl Output {
    /// It keeps a little more than the limit, so that it is plain that there was more.
    pub(super) fn is_full(&self) -> bool {
        self.bytes > OUTPUT_LIMIT
    }

    pub(super) fn push(&mut self, block: u32, text: String) {
        self.bytes += text.len();
        match self.pieces.last_mut() {
            Some((last, piece)) if *last == block => piece.push_str(&text),
            _ => self.pieces.push((block, text)),
        }
    }
}

/// The buffer that `malloc` hands out, from the front. Its room comes back once all of it is freed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Heap {
    /// Zero until a kernel needs it.
    pub(crate) address: u64,
    /// A multiple of [`Self::ALIGNMENT`].
    pub(crate) bytes: u64,
    pub(crate) used: u64,
    pub(crate) allocations: u64,
}

impl Heap {
    pub(crate) const ALIGNMENT: u64 = 16;

    pub(super) fn allocate(&mut self, bytes: u64) -> u64 {
        if bytes > self.bytes - self.used {
            return 0;
        }
        let address = self.address + self.used;
        self.used += bytes.next_multiple_of(Self::ALIGNMENT);
        self.allocations += 1;
        address
    }

    pub(super) fn free(&mut self, address: u64) {
        self.allocations = self.allocations.saturating_sub((address != 0).into());
    }
}
