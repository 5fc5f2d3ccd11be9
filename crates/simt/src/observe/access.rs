//! One request to memory, as the executor carries it out and as observers see it.

use std::cell::Cell;
use std::ops::Range;

use crate::kernel::{MemoryOp, Site, Variable};
use crate::memory::{Buffer, Name};
use crate::registers::{ALL_LANES, LANES, Mask, Row, expand, lanes};

/// One instruction's accesses to one buffer or array.
pub(crate) struct Access<'a> {
    pub(crate) site: Site,
    pub(crate) op: &'a MemoryOp,
    pub(crate) home: Home<'a>,
    /// Each lane's offset in the buffer, the block's shared memory or the thread's local memory.
    /// Idle lanes have the lowest.
    pub(crate) offsets: &'a Row,
    pub(crate) lowest: u32,
    pub(crate) spread: &'a Spread,
    /// The lanes whose atomic changed the value.
    pub(crate) changed: Mask,
    /// Whether it is an atomic that takes effect only once the launch is over.
    pub(crate) is_deferred: bool,
}

/// What an address points into.
#[derive(Clone, Copy)]
pub(crate) enum Home<'a> {
    /// A buffer, with its region.
    Global(u32, &'a Buffer),
    Shared(&'a Variable),
    Local(&'a Variable),
    /// Constant memory or the kernel's arguments.
    ReadOnly(&'a Buffer),
}

impl<'a> Home<'a> {
    pub(crate) fn name(self) -> &'a Name {
        match self {
            Self::Global(_, buffer) | Self::ReadOnly(buffer) => &buffer.name,
            Self::Shared(variable) | Self::Local(variable) => &variable.name,
        }
    }

    /// The offset of its first byte.
    pub(crate) fn start(self) -> u32 {
        match self {
            Self::Global(..) | Self::ReadOnly(_) => 0,
            Self::Shared(variable) | Self::Local(variable) => variable.offset,
        }
    }
}

/// How some lanes' addresses lie. The first two are common, and much quicker to deal with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    /// All are the same.
    Uniform,
    /// The lanes are consecutive, and each one's bytes follow those of the one before.
    Consecutive,
    Scattered,
}

/// The pattern of each run of so many lanes, in a whole warp that has none itself. The rows of a
/// block that is 8 or 16 threads wide are such runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runs {
    Uniform16,
    Uniform8,
    Consecutive16,
    Consecutive8,
    None,
}

/// Where a request's addresses are in relation to one another. An instruction mostly has the same
/// spread each time, so what follows from it is worked out once.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Spread {
    /// Each lane's distance from the lowest address, or zero if it is idle.
    pub(crate) steps: Row,
    pub(crate) mask: Mask,
    /// The bytes from the first that is reached to the last.
    pub(crate) reach: u32,
    pub(crate) pattern: Pattern,
    pub(crate) runs: Runs,
    /// Every eighth step again, so that a request with `runs` needs only this cache line.
    pub(crate) run_steps: [u32; LANES / 8],
    /// The counters' answers, once they have asked.
    pub(super) conflicts: Cell<Option<u32>>,
    pub(super) sectors: Cell<Option<Sectors>>,
}

/// What a spread touches when its lowest address is `phase` bytes into a sector.
#[derive(Clone, Copy)]
pub(super) struct Sectors {
    pub(super) phase: u32,
    pub(super) count: u32,
    pub(super) bytes: u32,
}

impl Spread {
    /// The spread of accesses of `size` bytes by the lanes of `mask`, and their lowest offset.
    #[inline(always)]
    pub(crate) fn of(offsets: &Row, mask: Mask, size: u32) -> (Self, u32) {
        let (active, first) = (expand(mask), mask.trailing_zeros());
        let mut lowest = u32::MAX;
        for lane in 0..LANES {
            lowest = lowest.min(offsets[lane] | !active[lane]);
        }
        let (mut steps, mut furthest, mut out_of_step) = ([0; LANES], 0, 0);
        for lane in 0..LANES {
            steps[lane] = offsets[lane].wrapping_sub(lowest) & active[lane];
            furthest = furthest.max(steps[lane]);
            let in_step = (lane as u32).wrapping_sub(first) << size.trailing_zeros();
            out_of_step |= (steps[lane] ^ in_step) & active[lane];
        }
        let run = mask >> first;
        let (pattern, runs) = if furthest == 0 {
            (Pattern::Uniform, Runs::None)
        } else if out_of_step == 0 && run & run.wrapping_add(1) == 0 {
            (Pattern::Consecutive, Runs::None)
        } else if mask == ALL_LANES {
            (Pattern::Scattered, runs_of(&steps, size))
        } else {
            (Pattern::Scattered, Runs::None)
        };
        let spread = Self {
            steps,
            mask,
            reach: furthest + size,
            pattern,
            runs,
            run_steps: [steps[0], steps[8], steps[16], steps[24]],
            conflicts: Cell::new(None),
            sectors: Cell::new(None),
        };
        (spread, lowest)
    }

    /// Each lane's offset in the memory.
    #[inline(always)]
    pub(crate) fn offsets(&self, lowest: u32) -> Row {
        let mut offsets = self.steps;
        offsets.iter_mut().for_each(
            #[inline(always)]
            |offset| *offset = offset.wrapping_add(lowest),
        );
        offsets
    }
}

/// The rest follows from these.
impl PartialEq for Spread {
    fn eq(&self, other: &Self) -> bool {
        (self.mask, self.reach, &self.steps) == (other.mask, other.reach, &other.steps)
    }
}

#[inline(always)]
fn runs_of(steps: &Row, size: u32) -> Runs {
    let (mut unequal, mut out_of_step) = (0, 0);
    for run in steps.as_chunks::<8>().0 {
        for (lane, step) in (0..).zip(run) {
            let distance = step.wrapping_sub(run[0]);
            unequal |= distance;
            out_of_step |= distance ^ (lane * size);
        }
    }
    let are_joined = |gap| steps[8] == steps[0] + gap && steps[24] == steps[16] + gap;
    match (unequal, out_of_step) {
        (0, _) if are_joined(0) => Runs::Uniform16,
        (0, _) => Runs::Uniform8,
        (_, 0) if are_joined(8 * size) => Runs::Consecutive16,
        (_, 0) => Runs::Consecutive8,
        _ => Runs::None,
    }
}

impl<'a> Access<'a> {
    /// One that has not been carried out yet.
    #[inline(always)]
    pub(crate) fn new(
        (site, op): (Site, &'a MemoryOp),
        home: Home<'a>,
        spread: &'a Spread,
        (lowest, offsets): (u32, &'a Row),
    ) -> Self {
        Self {
            site,
            op,
            home,
            offsets,
            lowest,
            spread,
            changed: 0,
            is_deferred: false,
        }
    }

    /// The element that a lane reached, such as `tile[3][16]`.
    pub(crate) fn element(&self, lane: usize) -> String {
        let offset = self.offsets[lane] - self.home.start();
        self.home.name().element(offset.into(), self.op.size)
    }

    /// From the first byte reached to the last.
    #[inline(always)]
    pub(crate) fn extent(&self) -> Range<u32> {
        self.lowest..self.lowest + self.spread.reach
    }

    /// All the bytes reached, if they have no gaps.
    #[inline(always)]
    pub(crate) fn span(&self) -> Option<Range<u32>> {
        (self.spread.pattern != Pattern::Scattered).then(|| self.extent())
    }

    /// The bytes that one lane reached.
    pub(crate) fn bytes(&self, lane: usize) -> Range<u32> {
        self.offsets[lane]..self.offsets[lane] + self.op.size
    }

    /// Visits all the bytes reached, in as few ranges as are easy to find.
    #[inline]
    pub(crate) fn each_range(&self, mut visit: impl FnMut(Range<u32>)) {
        const EVERY_16TH: Mask = 0x0001_0001;
        const EVERY_8TH: Mask = 0x0101_0101;
        let (spread, size) = (self.spread, self.op.size);
        let (starts, length) = match spread.runs {
            _ if spread.pattern != Pattern::Scattered => return visit(self.extent()),
            Runs::Uniform16 => (EVERY_16TH, size),
            Runs::Uniform8 => (EVERY_8TH, size),
            Runs::Consecutive16 => (EVERY_16TH, 16 * size),
            Runs::Consecutive8 => (EVERY_8TH, 8 * size),
            Runs::None => (spread.mask, size),
        };
        lanes(starts).for_each(|lane| visit(self.offsets[lane]..self.offsets[lane] + length));
    }

    /// The same, but the ranges may take in some bytes that lie between those reached.
    #[inline]
    pub(crate) fn each_near_range(&self, mut visit: impl FnMut(Range<u32>)) {
        const NEAR: u32 = 1024;
        if self.spread.reach <= NEAR {
            visit(self.extent());
        } else {
            self.each_range(visit);
        }
    }
}
