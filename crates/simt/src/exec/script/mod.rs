//! Scripts: what a warp does from one place on, worked out once and followed ever after.
//!
//! Loop counters, the branches that test them and most addresses in shared memory are the same in
//! every block. A script has those settled, and lists only the work on the data. It takes every step
//! in the order that the warp would have, so no result shows whether there was one.

mod follow;
mod known;
mod phase;
mod shelf;
mod steps;
mod take;
#[cfg(test)]
mod tests;
mod write;

use self::steps::Steps;
use super::warp::Path;
use crate::observe::Visit;
use crate::registers::{Registers, Row, Slot};

pub(crate) use shelf::Shelf;

/// A script's place on the shelf.
type Number = u32;

/// For a warp whose lanes are all at one segment. It runs whole segments, but for the last one's end.
///
/// Most have no step, and for those all that is read is in the first cache line.
#[derive(Default)]
#[repr(C, align(64))]
struct Script<'a> {
    /// The value that every lane of each of these rows must have for it to apply.
    premises: Box<[(Slot, u32)]>,
    steps: Option<Box<Steps<'a>>>,
    /// What it adds to the counts.
    instructions: u64,
    iterations: u32,
    /// It reads no shared memory past this many bytes.
    read_bytes: u32,
    /// The lanes that it leaves at the end of a segment.
    last: Path,
    /// Whether those are all the lanes, and the segment ends in `__syncthreads`.
    is_to_barrier: bool,
    /// Its next version on the shelf, in a ring. A loop mostly needs them in that order.
    next: Number,
    /// The other lanes, which it leaves ready to run.
    ready: Vec<Path>,
    visits: Vec<Visit>,
}

impl Script<'_> {
    #[inline(always)]
    fn applies_to(&self, registers: &Registers) -> bool {
        for &(slot, value) in &self.premises {
            if !is_filled_with(&registers.rows[slot as usize], value) {
                return false;
            }
        }
        true
    }

    /// How many ends of segments it has settled, and how many addresses.
    fn settled(&self) -> (usize, usize) {
        let addresses = self.steps.as_ref().map_or(0, |it| it.known_accesses);
        (self.visits.len() - 1, addresses)
    }

    fn saves_work(&self) -> bool {
        self.settled() != (0, 0) || self.is_to_barrier
    }

    /// Roughly how much memory it takes.
    fn bytes(&self) -> usize {
        let steps = self.steps.as_ref().map_or(0, |it| it.bytes());
        size_of::<Self>() + size_of_val(&self.visits[..]) + steps
    }
}

#[inline(always)]
fn is_filled_with(row: &Row, value: u32) -> bool {
    let mut differences = 0;
    for lane in row {
        differences |= lane ^ value;
    }
    differences == 0
}
