//! Instructions: the computing ones as one kind, then those of memory, control and collectives.

use super::asynchronous::Asynchronous;
use super::matrix::Matrix;
use crate::{
    Address, Compute, LocationId, Operand, Ordering, Param, Predicate, Reg, Scope, Space, Type,
};

/// One instruction of a function's body.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    /// Only the lanes where this holds run it.
    pub guard: Option<Predicate>,
    /// What it does.
    pub kind: InstructionKind,
    /// Where it came from. The functions that NVRTC supplies itself have no locations.
    pub location: Option<LocationId>,
}

/// What an instruction does. A target is an index into the function's body.
///
/// A result that the text discards with `_` goes to a register that nothing reads.
#[derive(Clone, Debug, PartialEq)]
pub enum InstructionKind {
    /// A pure function from registers to registers, within each lane.
    Compute(Compute),
    /// `ld`, `ldu`.
    Load(Load),
    /// `st`.
    Store(Store),
    /// `atom`, `red`.
    Atomic(Atomic),
    /// `cp.async`, `mbarrier`.
    Asynchronous(Box<Asynchronous>),
    /// `mma`, `wmma`, `ldmatrix` and their kin.
    Matrix(Box<Matrix>),
    /// `tex`.
    Sample(Sample),
    /// `cvta`.
    ConvertAddress(ConvertAddress),
    /// `isspacep`.
    IsSpace {
        /// The predicate to set.
        dst: Reg,
        /// The space asked about.
        space: Space,
        /// A generic address.
        address: Operand,
    },
    /// `membar`, `fence`.
    Fence(Scope),
    /// `bra`, to this target.
    Branch(u32),
    /// `brx.idx`: a switch table.
    BranchIndexed {
        /// Which target to take.
        index: Operand,
        /// The table.
        targets: Vec<u32>,
    },
    /// `call`.
    Call(Call),
    /// `ret`. In a kernel it ends the thread.
    Return,
    /// `exit`.
    Exit,
    /// `trap`, `brkpt`.
    Trap,
    /// `nanosleep`, which changes no result.
    Sleep,
    /// A hint that changes no result, such as `prefetch`.
    Nop,
    /// `bar`, `barrier`.
    Barrier(Barrier),
    /// `bar.warp.sync`, with its mask of lanes.
    WarpSync(Operand),
    /// `shfl.sync`.
    Shuffle(Shuffle),
    /// `vote.sync`.
    Vote(Vote),
    /// `match.sync`.
    Match(Match),
    /// `redux.sync`.
    Reduce(Reduce),
    /// `elect.sync`.
    Elect(Elect),
    /// `activemask`, into this register.
    ActiveMask(Reg),
    /// An instruction or directive with no typed form.
    Unsupported {
        /// Its name as written, such as `tex.3d.v4.f32.f32`.
        name: String,
        /// Its line in the PTX text.
        ptx_line: u32,
    },
}

/// A read of one, two or four consecutive values.
#[derive(Clone, Debug, PartialEq)]
pub struct Load {
    /// The type of each value. A wider register is filled by sign if this is signed, else by zeros.
    pub ty: Type,
    /// A register for each value.
    pub dst: Vec<Reg>,
    /// Where the first is.
    pub address: Address,
    /// How it is ordered.
    pub ordering: Ordering,
    /// Whom it is ordered with.
    pub scope: Scope,
}

/// A write of one, two or four consecutive values.
#[derive(Clone, Debug, PartialEq)]
pub struct Store {
    /// The type of each value. Of a wider register, the low bits are stored.
    pub ty: Type,
    /// The values.
    pub src: Vec<Operand>,
    /// Where the first goes.
    pub address: Address,
    /// How it is ordered.
    pub ordering: Ordering,
    /// Whom it is ordered with.
    pub scope: Scope,
}

/// A read through a texture object.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// A register for each of four channels.
    pub dst: Vec<Reg>,
    /// The object.
    pub texture: Operand,
    /// `x`, and perhaps `y`.
    pub coordinates: Vec<Operand>,
    /// Whether those are integers, as `tex1Dfetch` takes, rather than floats.
    pub is_fetch: bool,
}

/// An indivisible read, change and write.
#[derive(Clone, Debug, PartialEq)]
pub struct Atomic {
    /// The change.
    pub op: AtomicOp,
    /// The type of the value.
    pub ty: Type,
    /// Receives the old value. `red` has none.
    pub dst: Option<Reg>,
    /// Where the value is.
    pub address: Address,
    /// The operand: for `Cas`, the value to store.
    pub value: Operand,
    /// For `Cas`, the value to compare with.
    pub expected: Option<Operand>,
    /// How it is ordered: `Relaxed` unless stated.
    pub ordering: Ordering,
    /// Whom it is atomic with: `Gpu` unless stated.
    pub scope: Scope,
}

/// The change that an [`Atomic`] makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    /// `old + value`.
    Add,
    /// The smaller.
    Min,
    /// The larger.
    Max,
    /// `old + 1`, or 0 once `old >= value`.
    Inc,
    /// `old - 1`, or `value` if `old` is 0 or above `value`.
    Dec,
    /// `old & value`.
    And,
    /// `old | value`.
    Or,
    /// `old ^ value`.
    Xor,
    /// `value`.
    Exch,
    /// `value` if `old == expected`.
    Cas,
}

/// Turns an address in one space into a generic one, or back.
#[derive(Clone, Debug, PartialEq)]
pub struct ConvertAddress {
    /// The result.
    pub dst: Reg,
    /// The address to convert.
    pub src: Operand,
    /// The space that is not generic.
    pub space: Space,
    /// True for `cvta.space`, false for `cvta.to.space`.
    pub to_generic: bool,
}

/// A call. Its arguments and results are in the *caller's* parameter frame: the callee's
/// parameters are copied from there, and its results back.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// A function, or a register that holds the address of one.
    pub callee: Operand,
    /// The arguments. Nothing has checked them against the callee's parameters.
    pub args: Vec<Param>,
    /// Where the results go.
    pub results: Vec<Param>,
}

/// A barrier among the threads of a block.
#[derive(Clone, Debug, PartialEq)]
pub struct Barrier {
    /// Which of the block's 16 barriers.
    pub id: Operand,
    /// How many threads take part, if not all.
    pub threads: Option<Operand>,
    /// False for `bar.arrive`, which goes on at once.
    pub waits: bool,
    /// What `bar.red` computes on the way.
    pub reduction: Option<BarrierReduction>,
}

/// The reduction of `__syncthreads_count`, `_and` and `_or`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BarrierReduction {
    /// How the predicates combine.
    pub op: ReductionOp,
    /// Receives the result.
    pub dst: Reg,
    /// Each thread's contribution.
    pub predicate: Predicate,
}

/// How a barrier combines predicates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReductionOp {
    /// How many hold.
    Popc,
    /// Whether all hold.
    And,
    /// Whether any holds.
    Or,
}

/// Each lane reads 32 bits of another.
#[derive(Clone, Debug, PartialEq)]
pub struct Shuffle {
    /// How the source lane is found.
    pub mode: ShuffleMode,
    /// Receives the value.
    pub dst: Reg,
    /// Receives whether the source lane was in range.
    pub in_range: Option<Reg>,
    /// The value offered.
    pub value: Operand,
    /// The source lane, distance or xor mask: the specification's `b`.
    pub lane: Operand,
    /// The clamp in bits 0 to 4 and the segment mask in bits 8 to 12: the specification's `c`.
    pub clamp: Operand,
    /// The lanes that take part.
    pub mask: Operand,
}

/// How a [`Shuffle`] finds its source lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShuffleMode {
    /// A lower lane.
    Up,
    /// A higher lane.
    Down,
    /// The lane's own index, xor a mask.
    Butterfly,
    /// A lane by index.
    Index,
}

/// Combines a predicate across a warp.
#[derive(Clone, Debug, PartialEq)]
pub struct Vote {
    /// How.
    pub mode: VoteMode,
    /// Receives the result.
    pub dst: Reg,
    /// Each lane's vote.
    pub predicate: Predicate,
    /// The lanes that take part.
    pub mask: Operand,
}

/// What a [`Vote`] asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VoteMode {
    /// Whether it holds in every lane.
    All,
    /// Whether it holds in some lane.
    Any,
    /// Whether all lanes agree.
    Uniform,
    /// The mask of lanes where it holds.
    Ballot,
}

/// Finds the lanes that hold the same value.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// True for `match.all`, false for `match.any`.
    pub all: bool,
    /// `B32` or `B64`.
    pub ty: Type,
    /// Receives the mask.
    pub dst: Reg,
    /// For `match.all`, receives whether all were equal.
    pub all_equal: Option<Reg>,
    /// Each lane's value.
    pub value: Operand,
    /// The lanes that take part.
    pub mask: Operand,
}

/// Combines an integer across a warp.
#[derive(Clone, Debug, PartialEq)]
pub struct Reduce {
    /// How: as an atomic would, were each lane to apply its value in turn.
    pub op: AtomicOp,
    /// A type of 32 bits.
    pub ty: Type,
    /// Receives the result.
    pub dst: Reg,
    /// Each lane's value.
    pub value: Operand,
    /// The lanes that take part.
    pub mask: Operand,
}

/// Picks one lane of those that take part.
#[derive(Clone, Debug, PartialEq)]
pub struct Elect {
    /// Receives the number of that lane.
    pub leader: Reg,
    /// Receives whether it is this lane.
    pub is_leader: Reg,
    /// The lanes that take part.
    pub mask: Operand,
}
