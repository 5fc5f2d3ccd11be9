//! Lifts a function of one lane's values to a whole warp.
//!
//! Nearly everything here is `#[inline(always)]`, as [`Cpu`] needs.

use std::hint::black_box;

use ptx::Operation;

use super::{Cpu, scalar};
use crate::registers::{Class, LANE_BITS, LANES, Mask, Registers, Row, Slot, Slots, blend, lanes};

/// A computing instruction, ready to run on any warp.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Alu {
    pub(super) body: Body,
    pub(super) cpu: Cpu,
    pub(super) operation: Operation,
    pub(super) results: [Option<Class>; 4],
    pub(super) sources: [Option<Class>; 4],
}

pub(super) type Body = fn(&Alu, &mut Registers, &Slots, Mask);

impl Alu {
    /// Changes the destinations in the lanes of `mask`, and in no others.
    #[inline(always)]
    pub(crate) fn run(&self, registers: &mut Registers, slots: &Slots, mask: Mask) {
        (self.body)(self, registers, slots, mask);
    }
}

/// Makes a [`Body`](super::Body) of a closure over typed values. It computes all 32 lanes, whatever
/// junk the idle ones hold, and keeps those of the mask.
macro_rules! lifted {
    (|$($source:ident: $ty:ty),+| $result:expr) => {
        |alu, registers, slots, mask| {
            alu.cpu.compute(
                #[inline(always)]
                |registers, slots, mask| {
                    let mut sources = slots.sources.into_iter();
                    $(let $source = Column::new(registers, sources.next().unwrap_or(0), <$ty>::CLASS);)+
                    // Held apart until the end, because the destination may also be a source.
                    let (mut low, mut high) = ([0; LANES], [0; LANES]);
                    let class = compute(
                        [&mut low, &mut high],
                        #[inline(always)]
                        |lane| {
                            $(let $source: $ty = $source.get(lane);)+
                            $result
                        },
                    );
                    store(registers, slots.destinations[0], class, [&low, &high], mask);
                },
                (registers, slots, mask),
            )
        }
    };
}
pub(super) use lifted;

/// Runs any form at all, through its scalar definition.
pub(super) fn lane_by_lane(alu: &Alu, registers: &mut Registers, slots: &Slots, mask: Mask) {
    for lane in lanes(mask) {
        let sources = std::array::from_fn(|index| {
            alu.sources[index].map_or(0, |class| {
                Column::new(registers, slots.sources[index], class).get(lane)
            })
        });
        let results = scalar::evaluate(alu.operation, sources).unwrap_or_default();
        for ((class, slot), value) in alu
            .results
            .into_iter()
            .flatten()
            .zip(slots.destinations)
            .zip(results)
        {
            let (slot, Halves { low, high }) = (slot as usize, value.to_halves());
            match class {
                Class::Predicate => {
                    registers.predicates[slot] =
                        registers.predicates[slot] & !(1 << lane) | (low & 1) << lane;
                }
                Class::Narrow => registers.rows[slot][lane] = low,
                Class::Wide => {
                    (registers.rows[slot][lane], registers.rows[slot + 1][lane]) = (low, high)
                }
            }
        }
    }
}

/// A value as the registers hold it. Working on the halves of 64 bits saves shuffling two rows into one.
#[derive(Clone, Copy)]
pub(super) struct Halves {
    pub(super) low: u32,
    pub(super) high: u32,
}

/// A type that one lane's value can be read as.
pub(super) trait Lane: Copy {
    const CLASS: Class;
    fn from_halves(halves: Halves) -> Self;
    fn to_halves(self) -> Halves;
}

macro_rules! impl_lane {
    ($($ty:ty: $class:ident, |$halves:ident| $from:expr, |$value:ident| $to:expr;)+) => {$(
        impl Lane for $ty {
            const CLASS: Class = Class::$class;

            #[inline(always)]
            fn from_halves($halves: Halves) -> Self {
                $from
            }

            #[inline(always)]
            fn to_halves(self) -> Halves {
                let $value = self;
                $to
            }
        }
    )+};
}

impl_lane! {
    Halves: Wide, |h| h, |v| v;
    bool: Predicate, |h| h.low != 0, |v| u32::from(v).to_halves();
    u8: Narrow, |h| h.low as u8, |v| u32::from(v).to_halves();
    i8: Narrow, |h| h.low as i8, |v| i32::from(v).to_halves();
    u16: Narrow, |h| h.low as u16, |v| u32::from(v).to_halves();
    i16: Narrow, |h| h.low as i16, |v| i32::from(v).to_halves();
    u32: Narrow, |h| h.low, |v| Halves { low: v, high: 0 };
    i32: Narrow, |h| h.low as i32, |v| (v as u32).to_halves();
    f32: Narrow, |h| f32::from_bits(h.low), |v| v.to_bits().to_halves();
    u64: Wide, |h| u64::from(h.high) << 32 | u64::from(h.low), |v| Halves { low: v as u32, high: (v >> 32) as u32 };
    i64: Wide, |h| u64::from_halves(h) as i64, |v| (v as u64).to_halves();
    f64: Wide, |h| f64::from_bits(u64::from_halves(h)), |v| v.to_bits().to_halves();
}

/// One register of every lane, to be read.
#[derive(Clone, Copy)]
pub(super) enum Column<'r> {
    Predicate(Mask),
    Narrow(&'r Row),
    Wide(&'r Row, &'r Row),
}

impl<'r> Column<'r> {
    #[inline(always)]
    pub(super) fn new(registers: &'r Registers, slot: Slot, class: Class) -> Self {
        let slot = slot as usize;
        match class {
            Class::Predicate => Self::Predicate(registers.predicates[slot]),
            Class::Narrow => Self::Narrow(&registers.rows[slot]),
            Class::Wide => Self::Wide(&registers.rows[slot], &registers.rows[slot + 1]),
        }
    }

    #[inline(always)]
    pub(super) fn get<T: Lane>(self, lane: usize) -> T {
        T::from_halves(match self {
            Self::Predicate(mask) => (mask & LANE_BITS[lane] != 0).to_halves(),
            Self::Narrow(row) => row[lane].to_halves(),
            Self::Wide(low, high) => Halves {
                low: low[lane],
                high: high[lane],
            },
        })
    }
}

/// Fills the rows with every lane's result, and says how much of them that takes.
#[inline(always)]
pub(super) fn compute<T: Lane>([low, high]: [&mut Row; 2], of_lane: impl Fn(usize) -> T) -> Class {
    for lane in 0..LANES {
        let result = of_lane(lane).to_halves();
        low[lane] = result.low;
        if T::CLASS == Class::Wide {
            high[lane] = result.high;
        }
    }
    T::CLASS
}

#[inline(always)]
pub(super) fn store(
    registers: &mut Registers,
    slot: Slot,
    class: Class,
    [low, high]: [&Row; 2],
    mask: Mask,
) {
    let slot = slot as usize;
    match class {
        Class::Predicate => {
            // Seen as constants, the bits would become 32 scalar shifts.
            let (bits, mut holds) = (black_box(&LANE_BITS), 0);
            for lane in 0..LANES {
                holds |= low[lane].wrapping_neg() & bits[lane];
            }
            store_predicate(registers, slot, holds, mask);
        }
        Class::Narrow => blend(&mut registers.rows[slot], low, mask),
        Class::Wide => {
            blend(&mut registers.rows[slot], low, mask);
            blend(&mut registers.rows[slot + 1], high, mask);
        }
    }
}

/// Runs logic on predicates, where one machine word is already the whole warp.
#[inline(always)]
pub(super) fn on_predicates<const SOURCES: usize>(
    registers: &mut Registers,
    slots: &Slots,
    mask: Mask,
    logic: impl Fn([Mask; SOURCES]) -> Mask,
) {
    let holds = logic(std::array::from_fn(|index| {
        registers.predicates[slots.sources[index] as usize]
    }));
    store_predicate(registers, slots.destinations[0] as usize, holds, mask);
}

#[inline(always)]
fn store_predicate(registers: &mut Registers, slot: usize, holds: Mask, mask: Mask) {
    registers.predicates[slot] = registers.predicates[slot] & !mask | holds & mask;
}
