//! A cheap proof that a memory has no race, which holds for most.
//!
//! It shows only that between two barriers each word is one thread's own, or is only read, or is
//! only updated by atomics. Where it cannot, the launch is run again with a full
//! [`Shadow`](super::shadow::Shadow), which knows every other way of ordering accesses.

use std::ops::Range;

use ptx::Scope;

use crate::alu::Cpu;
use crate::kernel::AccessKind;
use crate::memory::zeroed;
use crate::observe::bits::{Bits, hull};
use crate::observe::{Access, Home, Pattern, Runs};
use crate::registers::{LANES, lanes};

/// A cell's *tag* is a thread's number, times four, plus one of these. The odd ones are writes.
const READ: u32 = 0;
const WRITTEN: u32 = 1;
/// These two go with the first number of the period.
const READ_BY_MANY: u32 = 2;
const UPDATED: u32 = 3;

/// How many threads' numbers there are.
pub(super) const NUMBERS: u32 = 1 << 29;

/// What the threads have done to one memory in this *period*: the launch, for a buffer; or the time
/// since the last barrier, for shared memory.
pub(super) struct Screen {
    bytes: u32,
    /// How many low bits of an offset to drop to get its cell. The first access decides.
    shift: u32,
    tags: Vec<u32>,
    /// Each period numbers the threads afresh, so a tag below this is of an earlier one.
    floor: u32,
    /// No byte outside this has been written.
    written: Range<u32>,
    /// Bytes in or between those that several lanes have read at once. Their tags do not show it.
    broadcast: Bits,
    /// Whether some period is known to have a write after its reads. If not, one that begins with a
    /// read is bet to have no write, and its reads are not recorded.
    is_used_in_place: bool,
    is_only_read: bool,
}

impl Screen {
    pub(super) fn new(bytes: u32, is_used_in_place: bool) -> Self {
        Self {
            bytes,
            shift: 0,
            tags: Vec::new(),
            floor: 4,
            written: 0..0,
            broadcast: Bits::default(),
            is_used_in_place,
            is_only_read: false,
        }
    }

    /// Whether this period is bet to have no write.
    #[inline(always)]
    pub(super) fn is_only_read(&self) -> bool {
        self.is_only_read
    }

    /// Puts all that a block of so many threads has done in the past.
    #[inline]
    pub(super) fn begin_period(&mut self, threads: u32) {
        self.floor += 4 * threads;
        if self.floor > NUMBERS {
            self.tags.fill(0);
            self.floor = 4;
        }
        (self.written, self.is_only_read) = (0..0, false);
        self.broadcast.clear();
    }

    /// Records an access by the warp whose lane 0 is `thread`, and tells whether it is plainly safe.
    #[inline]
    pub(super) fn passes(&mut self, cpu: Cpu, thread: u32, access: &Access) -> bool {
        self.is_only_read |=
            !self.is_used_in_place && !access.op.writes() && self.written.is_empty();
        if self.is_only_read {
            return !access.op.writes();
        }
        let (spread, extent) = (access.spread, access.extent());
        let is_unwritten = extent.end <= self.written.start || self.written.end <= extent.start;
        if !access.op.writes() && is_unwritten {
            if spread.reach < spread.mask.count_ones() * access.op.size {
                self.broadcast.set(extent, self.bytes);
                return true;
            }
            if matches!(spread.runs, Runs::Uniform16 | Runs::Uniform8) {
                self.broadcast.set_reached(access, 0, self.bytes);
                return true;
            }
        }
        cpu.vectorize(
            #[inline(always)]
            || self.tag(thread, access),
        )
    }

    #[inline(always)]
    fn tag(&mut self, thread: u32, access: &Access) -> bool {
        if self.tags.is_empty() {
            self.shift = access.op.size.ilog2().min(2);
            self.tags = zeroed(self.bytes.div_ceil(1 << self.shift) as usize);
        }
        let mut is_apart = true;
        if access.op.writes() {
            self.written = hull(&self.written, access.extent());
            if !self.broadcast.is_empty() {
                access.each_range(|bytes| is_apart &= !self.broadcast.has_any(bytes));
            }
        }
        let floor = self.floor;
        let is_own = |tag: u32, own: u32| tag & !WRITTEN == own;
        is_apart
            && match access.op.kind {
                AccessKind::Load => self.retag(
                    thread,
                    access,
                    #[inline(always)]
                    |tag, own| {
                        let others = floor | READ_BY_MANY;
                        let new = if is_own(tag, own) { tag } else { others };
                        let is_free = tag < floor;
                        (
                            if is_free { own | READ } else { new },
                            is_free | is_own(tag, own) | (tag & WRITTEN == 0),
                        )
                    },
                ),
                AccessKind::Store => self.retag(
                    thread,
                    access,
                    #[inline(always)]
                    |tag, own| (own | WRITTEN, (tag < floor) | is_own(tag, own)),
                ),
                AccessKind::Atomic(..) => {
                    let is_shared = matches!(access.home, Home::Shared(_));
                    (is_shared || access.op.scope > Scope::Block)
                        && self.retag(
                            thread,
                            access,
                            #[inline(always)]
                            |tag, _| (floor | UPDATED, (tag < floor) | (tag == floor | UPDATED)),
                        )
                }
            }
    }

    /// Changes the tag of each cell that is reached. `rule` takes the old one and the thread's own
    /// to the new one, and says whether the access is safe.
    #[inline(always)]
    fn retag(
        &mut self,
        thread: u32,
        access: &Access,
        rule: impl Fn(u32, u32) -> (u32, bool),
    ) -> bool {
        let (shift, mask) = (self.shift, access.spread.mask);
        let (lane_0, mut clashes) = (self.floor + 4 * thread, 0);
        let mut apply = |tag: &mut u32, lane: usize| {
            let is_safe;
            (*tag, is_safe) = rule(*tag, lane_0 + 4 * lane as u32);
            clashes |= u32::from(!is_safe);
        };
        let cells = |bytes: Range<u32>| {
            (bytes.start >> shift) as usize..((bytes.end - 1) >> shift) as usize + 1
        };
        let size_bits = access.op.size.ilog2();
        if access.spread.pattern != Pattern::Consecutive || size_bits < shift {
            for lane in lanes(mask) {
                for tag in &mut self.tags[cells(access.bytes(lane))] {
                    apply(tag, lane);
                }
            }
            return clashes == 0;
        }
        let (tags, first) = (
            &mut self.tags[cells(access.extent())],
            mask.trailing_zeros() as usize,
        );
        let lane_of = |cell: usize| first + (cell as u32 >> (size_bits - shift)) as usize;
        match <&mut [u32; LANES]>::try_from(&mut *tags) {
            Ok(row) => (0..LANES).for_each(
                #[inline(always)]
                |cell| apply(&mut row[cell], lane_of(cell)),
            ),
            Err(_) => (0..tags.len()).for_each(
                #[inline(always)]
                |cell| apply(&mut tags[cell], lane_of(cell)),
            ),
        }
        clashes == 0
    }
}
