//! What an instruction's last request found out, which nearly always holds for its next.

use std::cell::Cell;
use std::sync::atomic::AtomicU32;

use prefetch_index::prefetch_index;

use super::area::Area;
use crate::kernel::{AccessKind, MemoryOp, Subscript};
use crate::observe::{Home, Spread};
use crate::registers::{ALL_LANES, LANES, Mask, Row, Slot, expand, lanes};
use crate::shape::MOST_WARPS;

/// No offset is this large.
const NONE_YET: u32 = u32::MAX;

/// The area that some lanes point into, and how their addresses are spread over it.
///
/// An unrolled loop has more routes than the processor's cache holds, so what a steady one needs is
/// kept together.
#[derive(Clone)]
#[repr(C)]
pub(super) struct Route<'a> {
    pub(super) spread: Spread,
    /// How to serve it with no more said, if nobody needs to hear of it, and the row that is moved.
    pub(super) shortcut: Option<(Shortcut, Slot)>,
    is_steady: bool,
    /// The lowest offset that each warp had when it last took the shortcut.
    last: [Cell<u32>; MOST_WARPS],
    pub(super) home: Home<'a>,
    /// The home's words, if it is a buffer.
    pub(super) words: &'a [AtomicU32],
    /// These three are the instruction's, and are quicker to reach here.
    subscripts: &'a [Subscript],
    address: [Slot; 2],
    size: u32,
    /// The offset of the area's first byte in its memory.
    start: u32,
    /// The high half of every lane's address register.
    high: u32,
    /// Takes the low half to an offset in the area.
    shift: u32,
    /// The furthest into the area that the spread may begin.
    slack: u32,
    /// A lane that has the lowest address.
    lane: usize,
}

/// A plain access of one word.
#[derive(Clone, Copy)]
pub(super) enum Shortcut {
    LoadShared,
    StoreShared,
    LoadBuffer,
}

impl Shortcut {
    pub(super) fn of(op: &MemoryOp, home: Home) -> Option<(Self, Slot)> {
        if (op.size, op.part_size) != (4, 4) || op.is_strong() {
            return None;
        }
        match (op.kind, home) {
            (AccessKind::Load, Home::Shared(_)) => Some((Self::LoadShared, *op.results.first()?)),
            (AccessKind::Store, Home::Shared(_)) => Some((Self::StoreShared, *op.values.first()?)),
            (AccessKind::Load, Home::Global(..) | Home::ReadOnly(_)) => {
                Some((Self::LoadBuffer, *op.results.first()?))
            }
            _ => None,
        }
    }
}

impl<'a> Route<'a> {
    /// The route of those lanes of `mask` that may access `area`, as its first lane may. It also
    /// gives their lowest offset.
    #[inline(always)]
    pub(super) fn find(
        rows: &[Row],
        op: &'a MemoryOp,
        mut mask: Mask,
        area: &Area<'a>,
    ) -> (Self, u32) {
        let [low, high] = [&rows[op.address[0] as usize], &rows[op.address[1] as usize]];
        let first = mask.trailing_zeros() as usize % LANES;
        let shift = area.offset(op.offset as u64).wrapping_sub(area.start);
        let (last, active) = (area.size - op.size, expand(mask));
        let (mut within, mut strays) = ([0; LANES], [0; LANES]);
        for lane in 0..LANES {
            within[lane] = low[lane].wrapping_add(shift);
            let is_outside = u32::from(within[lane] > last) | within[lane] & (op.size - 1);
            strays[lane] = (high[lane] ^ high[first] | is_outside) & active[lane];
        }
        if strays != [0; LANES] {
            let others = lanes(mask & (mask - 1)).filter(|&lane| strays[lane] != 0);
            mask = others.fold(mask, |served, lane| served & !(1 << lane));
        }
        let (spread, lowest) = Spread::of(&within, mask, op.size);
        let route = Self {
            home: area.home,
            words: match area.home {
                Home::Global(_, buffer) | Home::ReadOnly(buffer) => &buffer.words,
                Home::Shared(_) | Home::Local(_) => &[],
            },
            shortcut: None,
            address: op.address,
            size: op.size,
            is_steady: op.is_steady,
            subscripts: &op.spelling.subscripts,
            last: [const { Cell::new(NONE_YET) }; MOST_WARPS],
            start: area.start,
            high: high[first],
            shift,
            slack: area.size - spread.reach,
            lane: lanes(mask)
                .find(|&lane| spread.steps[lane] == 0)
                .unwrap_or(first),
            spread,
        };
        (route, area.start + lowest)
    }

    /// The lowest offset of a request that has the same lanes, area and spread, and is within bounds.
    #[inline(always)]
    pub(super) fn follow(&self, rows: &[Row], mask: Mask) -> Option<u32> {
        if mask != self.spread.mask {
            return None;
        }
        let [low, high] = [
            &rows[self.address[0] as usize],
            &rows[self.address[1] as usize],
        ];
        let (steps, first) = (&self.spread.steps, self.lane % LANES);
        let origin = low[first];
        let mut differences = 0;
        let active = if mask == ALL_LANES {
            [u32::MAX; LANES]
        } else {
            expand(mask)
        };
        for lane in 0..LANES {
            let difference = low[lane].wrapping_sub(steps[lane]) ^ origin | high[lane] ^ self.high;
            differences |= difference & active[lane];
        }
        let within = low[first].wrapping_add(self.shift);
        (differences == 0 && within <= self.slack && within & (self.size - 1) == 0)
            .then(|| self.start + within)
    }

    /// The same for the shortcut of the `warp`th warp, whose subscripts must be within bounds too.
    #[inline(always)]
    pub(super) fn follow_again(&self, rows: &[Row], mask: Mask, warp: usize) -> Option<u32> {
        let last = &self.last[warp % MOST_WARPS];
        if self.is_steady && last.get() != NONE_YET && mask == self.spread.mask {
            return Some(last.get());
        }
        let lowest = self.follow(rows, mask)?;
        if may_overrun(self.subscripts, rows) {
            return None;
        }
        let before = last.replace(lowest);
        if !self.words.is_empty() {
            // A warp mostly strides through a buffer, in steps too long for the processor to follow.
            let next = lowest.wrapping_add(lowest.wrapping_sub(before)) as usize / 4;
            prefetch_index(self.words, next);
            prefetch_index(self.words, next + self.spread.reach as usize / 4 - 1);
        }
        Some(lowest)
    }
}

/// Whether any lane, active or not, has an index past its own dimension of an array.
#[inline(always)]
pub(super) fn may_overrun(subscripts: &[Subscript], rows: &[Row]) -> bool {
    let mut is_overrun = false;
    for subscript in subscripts {
        for &scaled in &rows[subscript.scaled as usize] {
            is_overrun |= subscript.offset(scaled) >= subscript.bytes;
        }
    }
    is_overrun
}
