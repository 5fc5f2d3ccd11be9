//! The operations inside a segment: those after which every lane simply goes on to the next.

use ptx::{AtomicOp, Ordering, Scope, Space};

use super::task::{Site, Task};
use super::{PlaceId, Spelling, Usage};
use crate::alu::Alu;
use crate::registers::{ALL_LANES, Class, LANE_BITS, LANES, Mask, Registers, Slot, Slots};

/// The predicate that holds in every lane.
pub(crate) const TRUE: Slot = 0;
/// The predicate that holds in none.
pub(crate) const FALSE: Slot = 1;

/// What the executor needs of one is in its first cache line.
#[repr(C, align(64))]
pub(crate) struct Op {
    pub(crate) guard: Guard,
    pub(crate) kind: OpKind,
    pub(crate) place: PlaceId,
}

impl Op {
    pub(crate) fn as_compute(&self) -> Option<&Compute> {
        match &self.kind {
            OpKind::Compute(compute) => Some(compute),
            _ => None,
        }
    }

    /// Its results, if it is arithmetic.
    pub(crate) fn results(&self) -> impl Iterator<Item = Value> {
        self.as_compute()
            .into_iter()
            .flat_map(Compute::destinations)
    }
}

#[repr(u8)]
pub(crate) enum OpKind {
    Compute(Compute),
    Access(Site),
    Task(Box<Task>),
    Fence(Scope),
    /// Writes the mask of the running lanes to this row.
    ActiveMask(Slot),
    /// Writes the time to this pair of rows.
    Clock(Slot),
    Undefined(Box<Undefined>),
    /// Tells a trace that this register has just given one of [`Kernel::named`](super::Kernel::named) its value.
    Assigned(usize, Value),
}

/// Tells the checks that a register may hold no real value.
pub(crate) struct Undefined {
    pub(crate) value: Value,
    pub(crate) cause: Cause,
}

pub(crate) enum Cause {
    /// It is this variable, which has been given none yet. It reads as zero.
    Unset(String),
    /// It came of an integer division by this, in the lanes where that is zero.
    Division(Value),
}

/// A predicate or its opposite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Guard {
    pub(crate) predicate: Slot,
    /// All ones for the opposite, else zero.
    pub(crate) flip: Mask,
}

impl Guard {
    pub(crate) const ALWAYS: Self = Self {
        predicate: TRUE,
        flip: 0,
    };

    /// The lanes where it holds.
    pub(crate) fn lanes(self, registers: &Registers) -> Mask {
        registers.predicates[self.predicate as usize] ^ self.flip
    }
}

/// A register, with the room that it takes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Value {
    pub(crate) slot: Slot,
    pub(crate) class: Class,
}

impl Value {
    pub(crate) const fn narrow(slot: Slot) -> Self {
        let class = Class::Narrow;
        Self { slot, class }
    }

    pub(crate) const fn wide(slot: Slot) -> Self {
        let class = Class::Wide;
        Self { slot, class }
    }

    pub(crate) const fn predicate(slot: Slot) -> Self {
        let class = Class::Predicate;
        Self { slot, class }
    }

    /// The rows that it takes: none if it is a predicate.
    pub(crate) fn rows(self) -> std::ops::Range<Slot> {
        match self.class {
            Class::Predicate => 0..0,
            Class::Narrow => self.slot..self.slot + 1,
            Class::Wide => self.slot..self.slot + 2,
        }
    }

    /// Its *cells*: each of its rows, or itself if it is a predicate.
    pub(crate) fn cells(self) -> impl Iterator<Item = Self> + Clone {
        let predicate = (self.class == Class::Predicate).then_some(self);
        self.rows().map(Self::narrow).chain(predicate)
    }

    /// The lanes in which all of its rows are zero.
    #[inline(always)]
    pub(crate) fn zero_lanes(self, registers: &Registers) -> Mask {
        let rows = self.rows().map(|row| &registers.rows[row as usize]);
        rows.fold(ALL_LANES, |mask, row| {
            mask & (0..LANES).fold(0, |zeros, lane| {
                zeros | if row[lane] == 0 { LANE_BITS[lane] } else { 0 }
            })
        })
    }
}

/// Arithmetic within each lane.
#[repr(C)]
pub(crate) struct Compute {
    pub(crate) slots: Slots,
    pub(crate) alu: Alu,
    pub(crate) operation: ptx::Operation,
    /// The class of each slot in use.
    pub(crate) destination_classes: [Option<Class>; 4],
    pub(crate) source_classes: [Option<Class>; 4],
}

impl Compute {
    /// Makes an instruction ready to run, unless PTX has no such form or the simulator lacks it.
    pub(crate) fn new(
        operation: ptx::Operation,
        results: &[Value],
        sources: &[Value],
    ) -> Option<Self> {
        let slots = |values: &[Value]| std::array::from_fn(|i| values.get(i).map_or(0, |v| v.slot));
        let classes = |values: &[Value]| std::array::from_fn(|i| values.get(i).map(|v| v.class));
        Some(Self {
            alu: crate::alu::resolve(operation, results.len(), sources.len())?,
            slots: Slots {
                destinations: slots(results),
                sources: slots(sources),
            },
            operation,
            destination_classes: classes(results),
            source_classes: classes(sources),
        })
    }

    pub(crate) fn destinations(&self) -> impl Iterator<Item = Value> + Clone + use<> {
        values(self.slots.destinations, self.destination_classes)
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = Value> + Clone + use<> {
        values(self.slots.sources, self.source_classes)
    }
}

fn values(slots: [Slot; 4], classes: [Option<Class>; 4]) -> impl Iterator<Item = Value> + Clone {
    let pairs = slots.into_iter().zip(classes);
    pairs.map_while(|(slot, class)| {
        Some(Value {
            slot,
            class: class?,
        })
    })
}

/// A load, a store or an atomic. It moves consecutive *parts*, each of one row and up to 4 bytes.
pub(crate) struct MemoryOp {
    pub(crate) kind: AccessKind,
    pub(crate) purpose: Purpose,
    pub(crate) place: PlaceId,
    pub(crate) ordering: Ordering,
    pub(crate) scope: Scope,
    /// The space that the instruction names. Only the time model cares: the address decides.
    pub(crate) space: Space,
    /// The rows of the low and high halves of a generic address.
    pub(crate) address: [Slot; 2],
    pub(crate) offset: i64,
    /// If it is known to move whole words of local memory, within bounds: the first of them.
    pub(crate) local_word: Option<u32>,
    /// If it is known to load a part of one such word: that word. Clang tests a bit by loading its byte.
    pub(crate) within_local_word: Option<u32>,
    /// Whether a warp has the same addresses every time, and in every block.
    pub(crate) is_steady: bool,
    /// The bytes that each lane moves: a power of two.
    pub(crate) size: u32,
    pub(crate) part_size: u32,
    /// The type that the instruction names, which for a mere copy need not be the value's.
    pub(crate) ty: ptx::Type,
    /// Whether a loaded part of under 4 bytes is extended by its sign.
    pub(crate) signed: bool,
    /// Where a load or an atomic puts what it read.
    pub(crate) results: Vec<Slot>,
    /// What a store writes; or an atomic's operand, then the value that it expects.
    pub(crate) values: Vec<Slot>,
    /// Whether it is in Thrust, CUB, libcu++ or cooperative groups.
    pub(crate) in_library: bool,
    pub(crate) spelling: Spelling,
    pub(crate) usage: Usage,
}

#[derive(Clone, Copy)]
pub(crate) enum AccessKind {
    Load,
    Store,
    /// The function takes the old value, the operand and the expected value to the new value.
    Atomic(AtomicOp, crate::alu::Atomic),
}

/// The instruction that an access is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// It is the whole of one.
    Plain,
    /// It moves a piece of one line of a matrix.
    Tile,
    Texel,
    /// It is either end of a thread's asynchronous copy.
    Copy,
    /// It is either end of a bulk copy, which all of a warp's lanes share.
    BulkCopy,
    /// It arrives at an `mbarrier`.
    Arrival,
    /// It does so once earlier copies have arrived.
    Completion,
    /// It reads the phase of an `mbarrier`.
    Poll,
}

impl MemoryOp {
    pub(crate) fn address_in(&self, registers: &Registers, lane: usize) -> u64 {
        let [low, high] = self.address.map(|row| registers.rows[row as usize][lane]);
        (u64::from(high) << 32 | u64::from(low)).wrapping_add_signed(self.offset)
    }

    /// The rows that say where it goes: its address, and its subscripts.
    pub(crate) fn pointing_cells(&self) -> impl Iterator<Item = Value> + Clone {
        let subscripts = self.spelling.subscripts.iter().map(|it| it.scaled);
        subscripts.chain(self.address).map(Value::narrow)
    }

    pub(crate) fn reads(&self) -> bool {
        !matches!(self.kind, AccessKind::Store)
    }

    pub(crate) fn writes(&self) -> bool {
        !matches!(self.kind, AccessKind::Load)
    }

    pub(crate) fn atomic(&self) -> Option<AtomicOp> {
        match self.kind {
            AccessKind::Atomic(op, _) => Some(op),
            _ => None,
        }
    }

    /// Whether it is meant to meet other threads' accesses: atomic, volatile, relaxed or stronger.
    pub(crate) fn is_strong(&self) -> bool {
        self.ordering != Ordering::Weak
    }

    /// Whether it is an atomic whose result nothing reads.
    pub(crate) fn is_blind(&self) -> bool {
        self.atomic().is_some() && self.results.is_empty() && self.purpose == Purpose::Plain
    }

    /// Whether it reads what other threads may be changing.
    pub(crate) fn polls(&self) -> bool {
        self.is_strong() && !self.results.is_empty()
    }

    /// Such as `read`, `write` or `atomic update`.
    pub(crate) fn noun(&self) -> &'static str {
        match (self.kind, self.purpose) {
            (_, Purpose::Texel) => "texture read",
            (_, Purpose::Arrival | Purpose::Completion) => "barrier update",
            (AccessKind::Load, Purpose::Tile) => "tile read",
            (AccessKind::Store, Purpose::Tile) => "tile write",
            (AccessKind::Load, Purpose::Copy | Purpose::BulkCopy) => "asynchronous read",
            (AccessKind::Store, Purpose::Copy | Purpose::BulkCopy) => "asynchronous write",
            (AccessKind::Load, _) => "read",
            (AccessKind::Store, _) => "write",
            (AccessKind::Atomic(..), _) => "atomic update",
        }
    }
}
