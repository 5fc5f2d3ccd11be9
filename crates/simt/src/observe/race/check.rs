//! Checks one instruction's accesses against the shadow, and records them there.

use std::collections::HashMap;
use std::ops::Range;

use super::clock::Horizon;
use super::judge::Judge;
use super::shadow::{Shadow, Stamp, Write, provide};
use crate::kernel::AccessKind;
use crate::observe::{Access, Lanes, Pattern};
use crate::registers::{Mask, lanes};

/// For each cell whose last write is agreed, the threads that wrote that value: lanes of a stamp's warp.
pub(super) type Agreements = HashMap<(u64, usize), Vec<(Stamp, Mask)>>;

/// How many warps an agreement remembers.
const MAX_AGREEING_WARPS: usize = 64;

/// How many readers a crowd remembers.
const MAX_CROWD: usize = 32;

/// The readers that a cell had no room for, by memory and cell.
///
/// The two that it keeps are enough for barriers, but flags may order those two and not the rest.
#[derive(Default)]
pub(super) struct Crowds {
    readers: HashMap<(u64, usize), Vec<Stamp>>,
    /// How many more each of the grid's first blocks may add.
    pub(super) room: Vec<u32>,
}

pub(super) struct Check<'a> {
    pub(super) judge: Judge<'a>,
    pub(super) agreements: &'a mut Agreements,
    pub(super) crowds: &'a mut Crowds,
    pub(super) at: Lanes<'a>,
    pub(super) access: &'a Access<'a>,
    /// Tells this memory from the others.
    pub(super) memory: u64,
    /// The stamp of lane 0.
    pub(super) stamp: Stamp,
    pub(super) horizon: Horizon,
    /// How many low bits of an offset to drop to get its cell.
    pub(super) shift: u32,
}

impl Check<'_> {
    /// `bytes` is the size of the memory.
    pub(super) fn run(&mut self, shadow: &mut Shadow, bytes: u32) {
        let op = self.access.op;
        if op.size < 4 {
            shadow.refine();
        }
        self.shift = shadow.shift();
        let cells = shadow.cells(bytes);
        match op.kind {
            AccessKind::Load => {
                provide(&mut shadow.reads, cells);
                if !self.load_a_quiet_row(shadow) {
                    self.load(shadow);
                }
            }
            AccessKind::Store => {
                provide(&mut shadow.writes, cells);
                if !self.store_a_quiet_row(shadow) {
                    self.store(shadow);
                }
            }
            AccessKind::Atomic(..) => {
                provide(&mut shadow.updates, cells);
                self.update(shadow);
            }
        }
    }

    /// The usual case: the lanes, and their cells, if each has one word and they follow one another.
    fn row(&self, shadow: &Shadow) -> Option<(Range<usize>, Range<usize>)> {
        let is_row = self.access.spread.pattern == Pattern::Consecutive
            && self.access.op.part_size == 4
            && self.access.op.size == 4;
        let lanes = self.at.mask.trailing_zeros() as usize..self.at.mask.ilog2() as usize + 1;
        let first = self.access.offsets[lanes.start] as usize / 4;
        (is_row && shadow.shift() == 2 && shadow.updates.is_empty())
            .then_some((lanes.clone(), first..first + lanes.len()))
    }

    /// Does what [`Self::load`] would, if the access is a row in which all is plainly ordered.
    fn load_a_quiet_row(&self, shadow: &mut Shadow) -> bool {
        let Some((lanes, cells)) = self.row(shadow) else {
            return false;
        };
        let (horizon, stamp) = (self.horizon, self.stamp.of_lane(lanes.start));
        let (writes, reads) = (
            shadow.writes.get(cells.clone()).unwrap_or_default(),
            &mut shadow.reads[cells],
        );
        let is_quiet = horizon.orders_row(writes.iter().map(|write| write.stamp), stamp)
            && horizon.orders_row(reads.iter().map(|readers| readers[0]), stamp);
        if is_quiet {
            reads
                .iter_mut()
                .enumerate()
                .for_each(|(lane, readers)| readers[0] = stamp.of_lane(lane));
        }
        is_quiet
    }

    /// Does what [`Self::store`] would, if the access is a row in which all is plainly ordered.
    fn store_a_quiet_row(&self, shadow: &mut Shadow) -> bool {
        let Some((lanes, cells)) = self.row(shadow) else {
            return false;
        };
        let (horizon, stamp) = (self.horizon, self.stamp.of_lane(lanes.start));
        let (reads, writes) = (
            shadow.reads.get_mut(cells.clone()).unwrap_or_default(),
            &mut shadow.writes[cells],
        );
        let is_quiet = horizon.orders_row(writes.iter().map(|write| write.stamp), stamp)
            && [0, 1]
                .into_iter()
                .all(|slot| horizon.orders_row(reads.iter().map(|readers| readers[slot]), stamp))
            && !writes.iter().any(|write| write.stamp.is_agreed());
        if is_quiet {
            let values = &self.at.registers.rows[self.access.op.values[0] as usize][lanes];
            for (lane, (write, &value)) in writes.iter_mut().zip(values).enumerate() {
                *write = Write {
                    stamp: stamp.of_lane(lane),
                    value,
                };
            }
            reads.fill(Default::default());
        }
        is_quiet
    }

    /// Calls `visit` with the stamp, the cell, and the offset within the access, of each lane's cells.
    #[inline]
    fn each_cell(
        &mut self,
        mask: Mask,
        shift: u32,
        mut visit: impl FnMut(&mut Self, Stamp, usize, u32),
    ) {
        let (offsets, stamp) = (self.access.offsets, self.stamp);
        for within in (0..self.access.op.size).step_by(1 << shift) {
            for lane in lanes(mask) {
                visit(
                    self,
                    stamp.of_lane(lane),
                    ((offsets[lane] + within) >> shift) as usize,
                    within,
                );
            }
        }
    }

    fn load(&mut self, shadow: &mut Shadow) {
        match self.crowds.room.get(self.at.warp.block as usize) {
            Some(1..) => self.load_each::<true>(shadow),
            _ => self.load_each::<false>(shadow),
        }
    }

    /// This is the checker's hottest loop, and few blocks have room in the crowds, so it is built both ways.
    #[inline(never)]
    fn load_each<const HAS_ROOM: bool>(&mut self, shadow: &mut Shadow) {
        let (horizon, shift, mut mask) = (self.horizon, shadow.shift(), self.at.mask);
        // Lanes that read one address meet the same stamps, and two of them can stand for the rest.
        if self.access.spread.pattern == Pattern::Uniform && !HAS_ROOM {
            mask = outermost(mask);
        }
        let (writes, updates, reads) = (
            &shadow.writes[..],
            &shadow.updates[..],
            &mut shadow.reads[..],
        );
        self.each_cell(mask, shift, |check, mut stamp, cell, _| {
            if let Some(write) = writes
                .get(cell)
                .filter(|write| !horizon.orders(write.stamp, stamp))
            {
                check.read_after_write(write.stamp, stamp, cell);
            }
            if let Some(&update) = updates.get(cell) {
                check.suspect(update, stamp, cell);
            }
            let [first, second] = &mut reads[cell];
            if horizon.orders(*first, stamp) {
                *first = stamp;
            } else if horizon.orders(*second, stamp) {
                *second = stamp;
            } else {
                if distance(*first, stamp) >= distance(*first, *second) {
                    std::mem::swap(second, &mut stamp);
                }
                if HAS_ROOM {
                    check.join_crowd(stamp, cell);
                }
            }
        });
    }

    fn store(&mut self, shadow: &mut Shadow) {
        let (horizon, shift, op, rows) = (
            self.horizon,
            shadow.shift(),
            self.access.op,
            &self.at.registers.rows,
        );
        let (writes, updates, reads) = (
            &mut shadow.writes[..],
            &shadow.updates[..],
            &mut shadow.reads[..],
        );
        let part_shift = op.part_size.ilog2();
        // Where lanes write one value to one word, two of them can stand for the rest.
        let mask = self.at.mask;
        let is_unanimous =
            self.access.spread.pattern == Pattern::Uniform && op.size == 1 << shift && {
                let values = &rows[op.values[0] as usize];
                lanes(mask).all(|lane| values[lane] == values[mask.ilog2() as usize])
            };
        let writers = if is_unanimous { outermost(mask) } else { mask };
        self.each_cell(writers, shift, |check, mut stamp, cell, within| {
            let part = rows[op.values[(within >> part_shift) as usize] as usize][stamp.lane()];
            let value = if shift == 0 {
                part >> (8 * (within % op.part_size)) & 0xFF
            } else {
                part
            };
            let last = writes[cell];
            if last.stamp.is_agreed() || !horizon.orders(last.stamp, stamp) {
                stamp = check.write_after_write(last, Write { stamp, value }, cell);
            }
            writes[cell] = Write { stamp, value };
            if let Some(&update) = updates.get(cell) {
                check.suspect(update, stamp, cell);
            }
            if let Some(readers) = reads
                .get_mut(cell)
                .filter(|readers| readers[0].time != 0 && !stamp.is_agreed())
            {
                check.suspect_readers(*readers, stamp, cell);
                *readers = Default::default();
            }
        });
        if writers != mask {
            let cell = (self.access.offsets[mask.ilog2() as usize] >> shift) as usize;
            if let Some((_, lanes)) = self
                .agreements
                .get_mut(&(self.memory, cell))
                .and_then(|all| all.last_mut())
            {
                *lanes |= mask;
            }
        }
    }

    fn update(&mut self, shadow: &mut Shadow) {
        let shift = shadow.shift();
        self.each_cell(self.at.mask, shift, |check, stamp, cell, _| {
            if let Some(write) = shadow.writes.get(cell) {
                check.suspect(write.stamp, stamp, cell);
            }
            if let Some(&readers) = shadow.reads.get(cell) {
                check.suspect_readers(readers, stamp, cell);
            }
            // Each atomic reads the one before, so the last stands for them all, if their scopes meet.
            let last = shadow.updates[cell];
            if last.owner != stamp.owner {
                check.suspect(last, stamp, cell);
            }
            shadow.updates[cell] = stamp;
        });
    }

    /// Reading a value that many agreed on is safe after any one of their writes.
    #[cold]
    fn read_after_write(&mut self, write: Stamp, read: Stamp, cell: usize) {
        let writers = self
            .agreements
            .get(&(self.memory, cell))
            .filter(|_| write.is_agreed());
        let follows_one = writers.into_iter().flatten().any(|&(warp, mask)| {
            let own = warp.shares_warp_with(read) && mask >> read.lane() & 1 != 0;
            own || self.horizon.orders(warp, read)
                || self.judge.clock.warps[read.warp()]
                    .synced
                    .separate(warp, read)
        });
        if !follows_one {
            self.investigate(write, read, cell);
        }
    }

    /// Writes of one value may come in any order. Returns the stamp to keep for `new`.
    #[cold]
    fn write_after_write(&mut self, last: Write, new: Write, cell: usize) -> Stamp {
        if last.value != new.value {
            let others = self
                .agreements
                .get(&(self.memory, cell))
                .filter(|_| last.stamp.is_agreed());
            let other = others
                .and_then(|writers| writers.last())
                .map(|&(stamp, _)| stamp);
            other
                .into_iter()
                .chain([last.stamp])
                .for_each(|earlier| self.suspect(earlier, new.stamp, cell));
            return new.stamp;
        }
        if !last.stamp.is_agreed() && self.judge.is_ordered(last.stamp, new.stamp) {
            return new.stamp;
        }
        let writers = self.agreements.entry((self.memory, cell)).or_default();
        if !last.stamp.is_agreed() {
            writers.clear();
        } else if writers.len() > MAX_AGREEING_WARPS {
            writers.drain(..MAX_AGREEING_WARPS / 2);
        }
        match writers.last_mut() {
            Some((warp, mask)) if warp.shares_warp_with(last.stamp) => {
                *mask |= 1 << last.stamp.lane()
            }
            _ => writers.push((last.stamp, 1 << last.stamp.lane())),
        }
        new.stamp.agreed()
    }

    #[inline]
    fn suspect(&mut self, earlier: Stamp, later: Stamp, cell: usize) {
        if !self.horizon.orders(earlier, later) {
            self.investigate(earlier, later, cell);
        }
    }

    #[inline]
    fn suspect_readers(&mut self, readers: [Stamp; 2], write: Stamp, cell: usize) {
        if readers
            .iter()
            .all(|&reader| self.horizon.orders(reader, write))
        {
            return;
        }
        let crowd = self.crowds.readers.get(&(self.memory, cell)).cloned();
        for reader in readers.into_iter().chain(crowd.into_iter().flatten()) {
            self.suspect(reader, write, cell);
        }
    }

    #[cold]
    fn join_crowd(&mut self, reader: Stamp, cell: usize) {
        let room = &mut self.crowds.room[self.at.warp.block as usize];
        *room = room.saturating_sub(1);
        let crowd = self.crowds.readers.entry((self.memory, cell)).or_default();
        if crowd.len() < MAX_CROWD && !crowd.contains(&reader) {
            crowd.push(reader);
        }
    }

    fn investigate(&mut self, earlier: Stamp, later: Stamp, cell: usize) {
        self.judge
            .investigate(earlier, later, (cell << self.shift) as u32 / 4);
    }
}

/// The first and the last of some lanes.
fn outermost(mask: Mask) -> Mask {
    1 << mask.trailing_zeros() | 1 << mask.ilog2()
}

/// How far apart two threads are: in one warp, in one block, or in different blocks.
fn distance(a: Stamp, b: Stamp) -> u8 {
    if a.owner != b.owner {
        2
    } else {
        u8::from(a.warp() != b.warp())
    }
}
