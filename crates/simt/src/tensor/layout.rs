//! Which element of a matrix each lane's registers hold.
//!
//! A matrix is cut into *cores* of 8 lines. Four neighbouring lanes share a line of each core. PTX
//! documents this for `mma`. For `wmma` it leaves it open, and this is what an H100 does.

use ptx::{Fragment, Role, Type};

use super::MAX_ROWS;
use crate::registers::LANES;

/// One matrix, in a number of rows of registers.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) fragment: Fragment,
    /// How many elements each lane has room for. `wmma` keeps some factors more than once.
    room: u32,
}

/// One element, and where it is kept.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub(super) row: u32,
    pub(super) column: u32,
    pub(super) lane: u32,
    /// Its first byte, counting through all of the lane's registers.
    pub(super) byte: u32,
}

impl Layout {
    /// The layout, if the matrix is made of whole cores and fills `rows` a whole number of times.
    pub(crate) fn new(fragment: Fragment, rows: usize) -> Option<Self> {
        use Type::*;
        let is_known = match fragment.role {
            Role::A | Role::B => {
                matches!(fragment.ty, F16 | BF16 | TF32 | F64 | S8 | U8 | E4m3 | E5m2)
            }
            Role::Accumulator => matches!(fragment.ty, F16 | F32 | F64 | S32),
        };
        let layout = Self {
            fragment,
            room: 4 * rows as u32 / fragment.ty.size(),
        };
        let [lines, length] = layout.in_lines(fragment.extents());
        let is_whole = matches!(lines, 8 | 16 | 32)
            && length.is_power_of_two()
            && length >= 4 * layout.in_core();
        let fits = (1..=MAX_ROWS).contains(&rows) && layout.room > 0;
        (is_known && is_whole && fits && layout.room.is_multiple_of(layout.share()))
            .then_some(layout)
    }

    /// How many elements are each lane's.
    pub(super) fn share(self) -> u32 {
        self.fragment.extents().iter().product::<u32>() / LANES as u32
    }

    /// Every element in the registers, lane by lane for each byte. Any copies come last.
    pub(super) fn elements(self) -> impl Iterator<Item = Element> {
        (0..self.room)
            .flat_map(move |index| (0..LANES as u32).map(move |lane| self.element(index, lane)))
    }

    fn element(self, index: u32, lane: u32) -> Element {
        let [lines, length] = self.in_lines(self.fragment.extents());
        let (in_core, stacked) = (self.in_core(), self.stacked().min(lines / 8));
        let (core, across) = (index % self.share() / in_core, length / (4 * in_core));
        let line = 8 * (core / (stacked * across) * stacked + core % stacked) + lane / 4;
        let along = (4 * (core / stacked % across) + lane % 4) * in_core + index % in_core;
        let [row, column] = self.in_lines([line, along]);
        Element {
            row,
            column,
            lane,
            byte: index * self.fragment.ty.size(),
        }
    }

    /// The card works a wide product as the transpose of a tall one, with the factors exchanged.
    fn is_exchanged(self) -> bool {
        let [m, n, _] = self.fragment.shape;
        n > m
    }

    /// Exchanges a row and a column, if it is the columns that are the lines.
    fn in_lines(self, [row, column]: [u32; 2]) -> [u32; 2] {
        match self.fragment.role {
            Role::B => [column, row],
            Role::Accumulator if self.is_exchanged() => [column, row],
            Role::A | Role::Accumulator => [row, column],
        }
    }

    /// How many elements of a core each lane has.
    fn in_core(self) -> u32 {
        match self.fragment.role {
            Role::A | Role::B => 4_u32.div_ceil(self.fragment.ty.size()),
            Role::Accumulator => 2,
        }
    }

    /// How many cores follow one another downwards, before the next along the lines.
    fn stacked(self) -> u32 {
        if self.fragment.role == Role::B && !self.is_exchanged() {
            1
        } else {
            2
        }
    }
}
