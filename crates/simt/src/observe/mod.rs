//! What the executor tells those who watch it. It knows nothing else of them.

mod access;
pub(crate) mod aliases;
pub(crate) mod bits;
pub(crate) mod counters;
pub(crate) mod footprint;
pub(crate) mod in_flight;
mod lesson;
pub(crate) mod meetings;
pub(crate) mod race;
pub(crate) mod touches;
pub(crate) mod uninit;

use ptx::{Grouping, Scope};

use crate::kernel::{Collective, MemoryOp, Op, PlaceId, SegmentId, Site, Subroutine, Undefined};
use crate::registers::{Mask, Registers, Row, Slot};
use crate::shape::WarpId;

pub(crate) use access::{Access, Home, Pattern, Runs, Spread};
pub(crate) use lesson::{Lesson, Lessons};

/// The events of a launch. An observer takes those that it cares about.
pub(crate) trait Observer {
    /// What it keeps for each block that is running. That is handed on to a later block.
    type Block: Default;

    /// A block is about to start.
    fn begin_block(&mut self, _: &mut Self::Block, _block: u32) {}

    /// Lanes are about to run a segment.
    fn enter(&mut self, _: &mut Self::Block, _: SegmentId, _: Mask) {}

    /// A warp has run a segment's operations, and has reached its end.
    fn leave(&mut self, _: &mut Self::Block, _: WarpId, _: SegmentId) {}

    /// A warp is about to run these by its script. That stands for [`Self::enter`] and [`Self::leave`]
    /// at each, and for [`Self::branch`] at all but the last.
    fn visit(&mut self, _: &[Visit]) {}

    /// Whether it needs [`Self::before_op`] for arithmetic just now.
    fn follows_values(&self, _: &Self::Block) -> bool {
        false
    }

    /// Whether it does, or may begin to if lanes read within so many bytes of shared memory.
    fn may_follow_values(&self, block: &Self::Block, _bytes: u32) -> bool {
        self.follows_values(block)
    }

    /// Lanes have reached an operation. Its guard is yet to be applied.
    fn before_op(&mut self, _: &mut Self::Block, _: Lanes, _: &Op) {}

    /// Whether it needs [`Self::access`] for local and read-only memory just now.
    fn follows_private_memory(&self, _: &Self::Block) -> bool {
        true
    }

    /// Lanes have read or written memory, within bounds.
    fn access(&mut self, _: &mut Self::Block, _: &Lanes, _: &Access) {}

    /// Whether, having heard of one plain access by this instruction to this memory, it can do without
    /// the rest for as long as it follows no values.
    fn needs_only_one(&self, _: &MemoryOp, _: Home) -> bool {
        false
    }

    /// Even so, it must hear of any read that goes past this many bytes of shared memory just now.
    fn trusted_bytes(&self, _: &Self::Block) -> u32 {
        u32::MAX
    }

    /// Each of these requests to shared memory, which it could do without, is spread like one that it
    /// has heard of.
    fn repeat_shared<'s>(&mut self, _: impl Iterator<Item = (Site, &'s Spread)> + Clone) {}

    /// Offered a load or a store that is in no array, it may move the bytes itself and say so.
    fn serves(&mut self, _: &MemoryOp, _address: u64, _bytes: &mut [u8]) -> bool {
        false
    }

    /// Lanes have chosen where to go from the end of a segment, and `split` if they disagree.
    fn branch(&mut self, _: &mut Self::Block, _: &Lanes, _: SegmentId, _split: bool) {}

    /// Lanes have passed a fence.
    fn fence(&mut self, _: &mut Self::Block, _: Lanes, _: Scope) {}

    /// Lanes have met at a shuffle, a vote, a match or `__syncwarp`.
    fn meet(&mut self, _: &mut Self::Block, _: &Meeting) {}

    /// All the live lanes of a warp have met, to work on a matrix or to share a bulk copy.
    fn converge(&mut self, _: &mut Self::Block, _: Lanes) {}

    /// Lanes have committed their asynchronous copies, or have awaited them.
    fn group_copies(&mut self, _: &mut Self::Block, _: Lanes, _: Grouping) {}

    /// Lanes have passed a fence between their stores to shared memory and the copy engine.
    fn fence_proxy(&mut self, _: &mut Self::Block) {}

    /// A task has worked out the rows `to` from the rows `from`.
    fn derive(&mut self, _: &mut Self::Block, _: Lanes, _from: &[Slot], _to: &[Slot]) {}

    /// Lanes have been left with no real value in a register.
    fn undefine(&mut self, _: &mut Self::Block, _: Lanes, _: PlaceId, _: &Undefined) {}

    /// Threads pass a barrier together. If it is one for the whole block, it ends this segment.
    fn barrier(&mut self, _: &mut Self::Block, _: Option<SegmentId>) {}

    /// Whether a block's threads must all come to a barrier by the same line, as CUDA C++ has it.
    fn minds_barriers(&self) -> bool {
        false
    }

    /// Lanes have returned from a subroutine, whose registers are as before the call again.
    fn restore(&mut self, _: &mut Self::Block, _: Lanes, _: &Subroutine) {}

    /// Whether it has missed something, so that the launch must be undone and run again.
    fn objects(&self) -> bool {
        false
    }
}

/// Some lanes of one warp.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<'a> {
    pub(crate) warp: WarpId,
    pub(crate) mask: Mask,
    pub(crate) registers: &'a Registers,
}

/// Lanes that run a segment, and whether they part at its end.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    pub(crate) segment: SegmentId,
    pub(crate) mask: Mask,
    pub(crate) is_split: bool,
}

/// Lanes of one warp that have done a collective together, perhaps from different lines.
pub(crate) struct Meeting<'a> {
    pub(crate) warp: WarpId,
    pub(crate) mask: Mask,
    /// The warp's lanes that have not exited.
    pub(crate) live: Mask,
    /// The mask that each lane named. Lanes that named different ones met only among themselves.
    pub(crate) members: &'a Row,
    pub(crate) parts: &'a [MeetingPart<'a>],
    /// The lane whose value each lane received: its own, unless this is a shuffle.
    pub(crate) sources: &'a Row,
    /// A shuffle's last operand, which has its width.
    pub(crate) controls: &'a Row,
}

/// The lanes of a [`Meeting`] that came by one line.
#[derive(Clone, Copy)]
pub(crate) struct MeetingPart<'a> {
    pub(crate) segment: SegmentId,
    pub(crate) collective: &'a Collective,
    pub(crate) mask: Mask,
}

/// Nobody is watching.
impl Observer for () {
    type Block = ();
}

/// Implements the events for a container of observers. `$each` passes one event on to its members.
macro_rules! forward_events {
    ($each:ident) => {
        forward_events!($each:
            begin_block(block: u32)
            enter(segment: SegmentId, mask: Mask)
            leave(warp: WarpId, segment: SegmentId)
            before_op(lanes: Lanes, op: &Op)
            access(lanes: &Lanes, access: &Access)
            branch(lanes: &Lanes, segment: SegmentId, split: bool)
            fence(lanes: Lanes, scope: Scope)
            meet(meeting: &Meeting)
            converge(lanes: Lanes)
            group_copies(lanes: Lanes, grouping: Grouping)
            fence_proxy()
            derive(lanes: Lanes, from: &[Slot], to: &[Slot])
            undefine(lanes: Lanes, place: PlaceId, undefined: &Undefined)
            barrier(segment: Option<SegmentId>)
            restore(lanes: Lanes, subroutine: &Subroutine)
        );
    };
    ($each:ident: $($event:ident($($name:ident: $type:ty),*))*) => {$(
        #[inline(always)]
        fn $event(&mut self, state: &mut Self::Block, $($name: $type),*) {
            $each!(self, state, $event($($name),*));
        }
    )*};
}

macro_rules! if_present {
    ($observer:ident, $state:ident, $event:ident($($argument:ident),*)) => {
        if let Some(observer) = $observer {
            observer.$event($state, $($argument),*);
        }
    };
}

macro_rules! to_both {
    ($pair:ident, $state:ident, $event:ident($($argument:ident),*)) => {
        $pair.0.$event(&mut $state.0, $($argument),*);
        $pair.1.$event(&mut $state.1, $($argument),*);
    };
}

/// An observer that can be switched off.
impl<O: Observer> Observer for Option<O> {
    type Block = O::Block;

    forward_events!(if_present);

    #[inline(always)]
    fn visit(&mut self, visits: &[Visit]) {
        if let Some(observer) = self {
            observer.visit(visits);
        }
    }

    #[inline(always)]
    fn may_follow_values(&self, state: &O::Block, bytes: u32) -> bool {
        self.as_ref()
            .is_some_and(|observer| observer.may_follow_values(state, bytes))
    }

    #[inline(always)]
    fn follows_values(&self, state: &O::Block) -> bool {
        self.as_ref()
            .is_some_and(|observer| observer.follows_values(state))
    }

    #[inline(always)]
    fn follows_private_memory(&self, state: &O::Block) -> bool {
        self.as_ref()
            .is_some_and(|observer| observer.follows_private_memory(state))
    }

    fn needs_only_one(&self, op: &MemoryOp, home: Home) -> bool {
        self.as_ref()
            .is_none_or(|observer| observer.needs_only_one(op, home))
    }

    #[inline(always)]
    fn trusted_bytes(&self, state: &O::Block) -> u32 {
        self.as_ref()
            .map_or(u32::MAX, |observer| observer.trusted_bytes(state))
    }

    #[inline(always)]
    fn repeat_shared<'s>(&mut self, requests: impl Iterator<Item = (Site, &'s Spread)> + Clone) {
        if let Some(observer) = self {
            observer.repeat_shared(requests);
        }
    }

    fn minds_barriers(&self) -> bool {
        self.as_ref().is_some_and(O::minds_barriers)
    }

    fn objects(&self) -> bool {
        self.as_ref().is_some_and(O::objects)
    }
}

/// Two observers at once.
impl<A: Observer, B: Observer> Observer for (A, B) {
    type Block = (A::Block, B::Block);

    forward_events!(to_both);

    #[inline(always)]
    fn visit(&mut self, visits: &[Visit]) {
        self.0.visit(visits);
        self.1.visit(visits);
    }

    #[inline(always)]
    fn may_follow_values(&self, state: &Self::Block, bytes: u32) -> bool {
        self.0.may_follow_values(&state.0, bytes) || self.1.may_follow_values(&state.1, bytes)
    }

    #[inline(always)]
    fn follows_values(&self, state: &Self::Block) -> bool {
        self.0.follows_values(&state.0) || self.1.follows_values(&state.1)
    }

    #[inline(always)]
    fn follows_private_memory(&self, state: &Self::Block) -> bool {
        self.0.follows_private_memory(&state.0) || self.1.follows_private_memory(&state.1)
    }

    fn needs_only_one(&self, op: &MemoryOp, home: Home) -> bool {
        self.0.needs_only_one(op, home) && self.1.needs_only_one(op, home)
    }

    #[inline(always)]
    fn trusted_bytes(&self, state: &Self::Block) -> u32 {
        let first = self.0.trusted_bytes(&state.0);
        first.min(self.1.trusted_bytes(&state.1))
    }

    #[inline(always)]
    fn repeat_shared<'s>(&mut self, requests: impl Iterator<Item = (Site, &'s Spread)> + Clone) {
        self.0.repeat_shared(requests.clone());
        self.1.repeat_shared(requests);
    }

    fn minds_barriers(&self) -> bool {
        self.0.minds_barriers() || self.1.minds_barriers()
    }

    fn objects(&self) -> bool {
        self.0.objects() || self.1.objects()
    }
}
