//! A warp's registers, laid out so that one instruction is one loop over 32 lanes.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

/// Lanes in a warp.
pub(crate) const LANES: usize = 32;

/// A set of lanes, lane 0 being the lowest bit.
pub(crate) type Mask = u32;

/// Every lane of a warp.
pub(crate) const ALL_LANES: Mask = Mask::MAX;

/// One 32-bit register of every lane.
pub(crate) type Row = [u32; LANES];

/// A list of rows, none of which starts in the middle of a cache line.
#[derive(Clone, Default, Hash)]
pub(crate) struct Rows(Vec<AlignedRow>);

#[derive(Clone, Copy, Hash, Pod, Zeroable)]
#[repr(C, align(64))]
struct AlignedRow(Row);

impl Rows {
    /// New rows are zero.
    pub(crate) fn resize(&mut self, count: usize) {
        self.0.resize(count, AlignedRow([0; LANES]));
    }
}

impl Deref for Rows {
    type Target = [Row];

    #[inline(always)]
    fn deref(&self) -> &[Row] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Rows {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Row] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

impl FromIterator<Row> for Rows {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        Self(rows.into_iter().map(AlignedRow).collect())
    }
}

/// Where a value lives: an index into [`Registers::rows`] or [`Registers::predicates`].
pub(crate) type Slot = u32;

/// The registers of one warp. Constants and special registers are rows like any other.
#[derive(Clone, Default)]
pub(crate) struct Registers {
    /// A value of up to 32 bits takes one row, and readers ignore the bits above its type.
    /// A 64-bit value takes two: the low halves at its slot and the high halves at the next.
    pub(crate) rows: Rows,
    /// The lanes in which each predicate is true. The carry flag is one of these.
    pub(crate) predicates: Vec<Mask>,
}

/// How much room a value takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    /// One of [`Registers::predicates`].
    Predicate,
    /// One row.
    Narrow,
    /// Two consecutive rows.
    Wide,
}

impl Class {
    /// The room that a value of this type takes.
    pub(crate) fn of(ty: ptx::Type) -> Self {
        match ty {
            ptx::Type::Pred => Self::Predicate,
            _ if ty.size() == 8 => Self::Wide,
            _ => Self::Narrow,
        }
    }
}

/// The operands of an arithmetic instruction. A destination may share its slot with a source.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slots {
    pub(crate) destinations: [Slot; 4],
    pub(crate) sources: [Slot; 4],
}

/// The lanes of a mask, lowest first.
pub(crate) fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Each lane's bit of a mask.
pub(crate) const LANE_BITS: Row = {
    let (mut bits, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// Each byte of a mask, with every bit spread over a word.
static SPREAD: [[u32; 8]; 256] = {
    let (mut table, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        let (byte, bit) = (at / 8, at % 8);
        table[byte][bit] = ((byte as u32 >> bit) & 1).wrapping_neg();
        at += 1;
    }
    table
};

/// All ones in the lanes of the mask, and zeros in the others.
#[inline(always)]
pub(crate) fn expand(mask: Mask) -> Row {
    bytemuck::cast(mask.to_le_bytes().map(|byte| SPREAD[usize::from(byte)]))
}

/// Replaces the lanes of `mask` in `row`.
#[inline(always)]
pub(crate) fn blend(row: &mut Row, new: &Row, mask: Mask) {
    if mask == ALL_LANES {
        *row = *new;
        return;
    }
    // Testing the mask's bits here would become masked stores, which are slow on AMD processors.
    let (taken, mut blended) = (expand(mask), *row);
    for lane in 0..LANES {
        blended[lane] ^= (blended[lane] ^ new[lane]) & taken[lane];
    }
    *row = blended;
}
