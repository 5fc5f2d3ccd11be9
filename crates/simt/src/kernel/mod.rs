//! A kernel made ready to run: calls inlined, registers placed, and code cut into segments that are
//! ordered so that always running the lowest one brings a warp's lanes back together.

mod op;
mod place;
mod segment;
mod task;
mod usage;

use std::collections::HashSet;

pub(crate) use op::*;
pub(crate) use place::{Line, Place, PlaceId};
pub(crate) use segment::*;
pub(crate) use task::*;
pub(crate) use usage::{Spelling, Subscript, Usage};

use crate::alu::Cpu;
use crate::memory::Name;
use crate::registers::{LANES, Mask, Slot};

/// The lowered form of one entry point and everything that it calls.
#[derive(Default)]
pub(crate) struct Kernel {
    /// Its name in the source.
    pub(crate) name: String,
    /// Arithmetic whose results are the same in every block, and so is done once for each warp.
    pub(crate) prologue: Vec<Op>,
    pub(crate) segments: Vec<Segment>,
    pub(crate) entry: SegmentId,
    /// The loads, stores and atomics, by [`Site`].
    pub(crate) accesses: Vec<MemoryOp>,
    pub(crate) subroutines: Vec<Subroutine>,
    pub(crate) places: Vec<Place>,
    pub(crate) registers: RegisterLayout,
    pub(crate) shared: Vec<Variable>,
    /// The bytes of static shared memory, rounded up to where the dynamic array starts.
    pub(crate) static_shared_bytes: u32,
    /// How many of those are the driver's, which is none unless the kernel uses them.
    pub(crate) reserved_shared_bytes: u32,
    /// Each function's local frame, and the variables inside those.
    pub(crate) locals: Vec<Variable>,
    /// The user's own variables, if it was lowered for a trace.
    pub(crate) named: Vec<Named>,
    /// The bytes of all local frames together, for one depth of recursion.
    pub(crate) local_bytes: u32,
    /// The names of its `extern __shared__` arrays, which are all one memory.
    pub(crate) dynamic_names: Vec<String>,
    /// Whether it has a fence or a release, so that flags may order its accesses.
    pub(crate) signals: bool,
    /// Whether it writes to memory without ever asking which thread it is.
    pub(crate) ignores_index: bool,
    /// Whether it calls `malloc`.
    pub(crate) uses_heap: bool,
    /// Whether it may wait for its whole grid.
    pub(crate) has_grid_barrier: bool,
    /// The vector instructions to run it with.
    pub(crate) cpu: Cpu,
}

impl Kernel {
    pub(crate) fn place(&self, id: PlaceId) -> &Place {
        &self.places[id as usize]
    }

    /// The static shared memory that counts against a block's limit.
    pub(crate) fn own_shared_bytes(&self) -> u32 {
        self.static_shared_bytes - self.reserved_shared_bytes
    }

    pub(crate) fn segment(&self, id: SegmentId) -> &Segment {
        &self.segments[id as usize]
    }

    /// The segments of each loop, which follow one another. A loop comes after those inside it.
    pub(crate) fn loops(
        &self,
    ) -> impl DoubleEndedIterator<Item = std::ops::RangeInclusive<SegmentId>> {
        let segments = self.segments.iter().enumerate();
        let ends = segments.filter(|(_, it)| matches!(it.end, End::Repeat { .. }));
        ends.map(|(last, it)| it.successors[0]..=last as SegmentId)
    }

    /// The lanes that the branch at the end of `segment` takes away from all barriers, given those
    /// that go to its first successor.
    #[inline(always)]
    pub(crate) fn leaving(&self, segment: &Segment, mask: Mask, taken: Mask) -> Mask {
        let is_branch = matches!(segment.end, End::Branch(_));
        let reaches_barrier = |arm: usize| self.segment(segment.successors[arm]).reaches_barrier;
        if !is_branch || !segment.reaches_barrier || segment.in_library {
            0
        } else if !reaches_barrier(0) {
            taken
        } else if !reaches_barrier(1) {
            mask & !taken
        } else {
            0
        }
    }

    pub(crate) fn access(&self, site: Site) -> &MemoryOp {
        &self.accesses[site as usize]
    }
}

/// What a warp's registers hold.
#[derive(Default)]
pub(crate) struct RegisterLayout {
    pub(crate) rows: usize,
    pub(crate) predicates: usize,
    /// The pairs of rows that are filled before the kernel starts, and never written.
    pub(crate) inputs: Vec<(Slot, Input)>,
    /// The rows and predicates in which a warp has the same values in every block, from start to end.
    pub(crate) steady: HashSet<Value>,
    /// The rows that carry values between segments. They start as zero, so that a kernel that
    /// reads one too early does not see what the block before it left there.
    pub(crate) lasting: std::ops::Range<usize>,
    /// The pair of rows that local addresses are offset by: it grows with each subroutine call.
    pub(crate) depth: Slot,
}

/// A 64-bit value that a thread is given.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Constant(u64),
    Special(ptx::Special),
    /// A small constant for each lane.
    ByLane([u8; LANES]),
    /// Part of the kernel's arguments.
    Argument {
        offset: u32,
        ty: ptx::Type,
    },
}

/// An array or variable in shared or local memory.
pub(crate) struct Variable {
    pub(crate) name: Name,
    /// Where it starts in the block's shared memory, or the thread's local memory.
    pub(crate) offset: u32,
    /// `None` for the dynamic shared array.
    pub(crate) size: Option<u32>,
}

/// A variable that each thread has of its own, in registers or in local memory.
pub(crate) struct Named {
    pub(crate) name: Name,
    /// The function that declares it.
    pub(crate) function: String,
    /// Its bytes in local memory: none if registers hold it.
    pub(crate) bytes: std::ops::Range<u32>,
}

/// A function that is called rather than inlined, because it is recursive or called by pointer.
#[derive(Clone)]
pub(crate) struct Subroutine {
    pub(crate) function: ptx::FunctionId,
    pub(crate) entry: SegmentId,
    /// The registers that a call saves and a return restores.
    pub(crate) rows: Vec<Slot>,
    pub(crate) predicates: std::ops::Range<Slot>,
}
