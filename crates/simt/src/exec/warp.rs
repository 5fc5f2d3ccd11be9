//! A warp's state: its registers, its local memory, and where each of its lanes is.

use crate::kernel::SegmentId;
use crate::observe::Lanes;
use crate::registers::{LANES, Mask, Registers, Row, Rows, blend};
use crate::shape::WarpId;

/// The iterations of any loops after which a warp lets the others run.
pub(super) const TURN_ITERATIONS: u32 = 4096;

/// Lanes that are at the same place.
#[derive(Clone, Copy, Default, Hash)]
pub(super) struct Path {
    pub(super) segment: SegmentId,
    pub(super) mask: Mask,
}

impl Path {
    /// Takes its place among paths that are ready, as one with any that is at the same segment.
    #[inline]
    pub(super) fn join(self, ready: &mut Vec<Path>) {
        if ready.is_empty() {
            return ready.push(self);
        }
        let index = ready.partition_point(|path| path.segment > self.segment);
        match ready.get_mut(index) {
            Some(path) if path.segment == self.segment => path.mask |= self.mask,
            _ => ready.insert(index, self),
        }
    }
}

#[derive(Default)]
pub(super) struct Warp {
    pub(super) id: WarpId,
    pub(super) registers: Registers,
    /// The predicates as each block starts with them.
    pub(super) first_predicates: Vec<Mask>,
    /// Local memory: a row for each word, so that each lane has its own.
    pub(super) local: Rows,
    /// For each lane, what its subroutine calls have saved.
    pub(super) stacks: Box<[Vec<u32>; LANES]>,
    /// The lanes that have a thread, and those of them that have not exited.
    pub(super) threads: Mask,
    pub(super) live: Mask,
    /// The lanes that have been given a zero in place of a load that was refused.
    pub(super) misled: Mask,
    /// The paths that can run, the lowest segment last.
    pub(super) ready: Vec<Path>,
    /// The paths that have stood aside until the warp's next turn.
    pub(super) asleep: Vec<Path>,
    /// The paths that wait at the end of their segment: for other lanes, for a barrier, for the host.
    pub(super) at_collective: Vec<Path>,
    pub(super) at_barrier: Vec<Path>,
    pub(super) at_host_call: Option<Path>,
    pub(super) pace: Pace,
}

/// How long a warp has been looping.
#[derive(Default)]
pub(super) struct Pace {
    pub(super) iterations: u32,
    pub(super) idle_polls: u32,
    /// The log's count of changes at the last poll.
    pub(super) changes: u64,
    /// Whether its last turn ended because it had been long.
    pub(super) was_interrupted: bool,
}

impl Warp {
    /// Makes lanes ready to run a segment, together with any that are there already.
    #[inline]
    pub(super) fn schedule(&mut self, segment: SegmentId, mask: Mask) {
        Path { segment, mask }.join(&mut self.ready);
    }

    pub(super) fn can_run(&self) -> bool {
        !self.ready.is_empty() || !self.asleep.is_empty()
    }

    pub(super) fn lanes(&self, mask: Mask) -> Lanes<'_> {
        Lanes {
            warp: self.id,
            mask,
            registers: &self.registers,
        }
    }

    pub(super) fn row(&self, slot: u32) -> &Row {
        &self.registers.rows[slot as usize]
    }

    pub(super) fn set_row(&mut self, slot: u32, mask: Mask, values: &Row) {
        blend(&mut self.registers.rows[slot as usize], values, mask);
    }

    #[inline(never)]
    pub(super) fn fill_row(&mut self, slot: u32, mask: Mask, value: u32) {
        self.set_row(slot, mask, &[value; LANES]);
    }

    pub(super) fn set_predicate(&mut self, slot: u32, mask: Mask, holds: Mask) {
        let predicate = &mut self.registers.predicates[slot as usize];
        *predicate = *predicate & !mask | holds & mask;
    }

    /// The 64-bit value that a lane has in two rows, or the 32-bit one that it has in one.
    pub(super) fn value(&self, rows: &[u32], lane: usize) -> u64 {
        rows.iter()
            .rev()
            .fold(0, |high, &row| high << 32 | u64::from(self.row(row)[lane]))
    }

    pub(super) fn set_value(&mut self, rows: &[u32], lane: usize, value: u64) {
        for (&row, half) in rows.iter().zip([value, value >> 32]) {
            self.registers.rows[row as usize][lane] = half as u32;
        }
    }
}
