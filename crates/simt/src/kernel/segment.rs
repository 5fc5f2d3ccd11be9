//! Segments of straight-line code, and the ways they end: wherever lanes may part, meet or wait.

use ptx::{AtomicOp, ReductionOp, ShuffleMode, Type, VoteMode};

use super::{Guard, Op, PlaceId, Value};
use crate::registers::Slot;

/// An index into [`Kernel::segments`](super::Kernel::segments).
pub(crate) type SegmentId = u32;

/// Operations that a set of lanes runs from first to last, with nothing in between.
#[derive(Default)]
pub(crate) struct Segment {
    pub(crate) ops: Vec<Op>,
    pub(crate) end: End,
    /// Where the end is in the source.
    pub(crate) place: PlaceId,
    /// Whether the end is in Thrust, CUB, libcu++ or cooperative groups.
    pub(crate) in_library: bool,
    /// Whether lanes that run it may yet come to a barrier of the whole block.
    pub(crate) reaches_barrier: bool,
    /// Where lanes go next. Unless the end says otherwise there is one.
    pub(crate) successors: Vec<SegmentId>,
    /// The PTX instructions that it stands for, which is what counters and budgets count.
    pub(crate) instructions: Vec<(PlaceId, Unit)>,
}

/// The part of a card that an instruction keeps busy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    Common,
    /// Division, roots, and the transcendental functions.
    SpecialFunction,
    Double,
    Tensor,
}

#[derive(Default)]
#[repr(u8)]
pub(crate) enum End {
    Jump,
    /// To the first successor where the guard holds, else to the second.
    Branch(Guard),
    /// To the successor that this row numbers.
    Switch(Slot),
    /// Back to the top of a loop. Every cycle in the code passes one of these.
    Repeat {
        /// Whether the loop reads something that other threads may change.
        polls: bool,
    },
    /// No successor.
    #[default]
    Exit,
    /// No successor.
    Trap,
    /// What the simulator cannot run, by name. No successor.
    Unsupported(String),
    Barrier(Barrier),
    Collective(Collective),
    /// Calls the subroutine whose address is in this pair of rows.
    Call(Slot),
    /// Leaves this subroutine. No successor.
    Return(usize),
    Extern(ExternCall),
}

/// A barrier among the threads of a block.
pub(crate) struct Barrier {
    pub(crate) id: Slot,
    /// How many threads take part, if not all.
    pub(crate) threads: Option<Slot>,
    pub(crate) waits: bool,
    pub(crate) reduction: Option<(ReductionOp, Guard, Value)>,
}

impl Barrier {
    /// Whether it is `__syncthreads`, for which the whole block waits, and which gives no result.
    pub(crate) fn is_plain(&self) -> bool {
        self.waits && self.threads.is_none() && self.reduction.is_none()
    }
}

/// Something that the lanes named in a mask do together.
pub(crate) struct Collective {
    pub(crate) kind: CollectiveKind,
    /// The row of masks.
    pub(crate) members: Slot,
    /// The rows it reads: a shuffle's value, lane and clamp, or the halves of a match's value.
    pub(crate) sources: Vec<Slot>,
    /// A vote's predicate.
    pub(crate) vote: Guard,
    /// The row that receives its number or mask.
    pub(crate) result: Option<Slot>,
    /// The predicate that receives its yes or no.
    pub(crate) verdict: Option<Slot>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CollectiveKind {
    Sync,
    Shuffle(ShuffleMode),
    Vote(VoteMode),
    MatchAny,
    MatchAll,
    /// `redux`: folds the lanes' values as this atomic would.
    Reduce(AtomicOp, Type),
    Elect,
}

/// A call of a function that the module does not define.
pub(crate) struct ExternCall {
    pub(crate) function: Extern,
    /// The rows of each argument, and its size in bytes.
    pub(crate) arguments: Vec<(Vec<Slot>, u32)>,
    pub(crate) results: Vec<Slot>,
}

pub(crate) enum Extern {
    Printf,
    AssertFail,
    Malloc,
    Free,
    /// Answered by whoever runs the host thread.
    Host(String),
}
