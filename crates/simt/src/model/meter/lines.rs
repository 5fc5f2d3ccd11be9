//! Follows each line of device memory, to tell how deep into the memory system a request goes.
//!
//! A block's L1 is taken to keep all that the block reads, and nothing from any other block. Whether
//! L2 still has a line depends on the full-size input, so that is left to the estimate.

use std::collections::BTreeMap;

use super::super::demand::{Count, LINE_BYTES, SECTOR_BYTES, Work};
use crate::observe::{Access, Lanes};
use crate::registers::{LANES, lanes};

/// Where a request finds the furthest of its data.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    L1,
    L2,
    /// The launch has not touched it before, so it is in L2 at best.
    FirstTouch,
}

/// What a run has done to device memory so far.
#[derive(Default)]
pub(in crate::model) struct Lines {
    buffers: BTreeMap<u32, BufferLines>,
    /// Launches and requests are numbered from 1.
    launch: u32,
    request: u32,
    /// The sum of the distances, in blocks, over this launch's rereads and rewrites.
    distances: f64,
}

struct BufferLines {
    lines: Vec<Line>,
    /// The counts of [`DISTINCT`] for this launch.
    distinct: Work,
}

/// The counts that no number of blocks can take past a buffer's size, with how many a line holds.
const DISTINCT: [(Count, f64); 6] = [
    (Count::ReadLines, 1.0),
    (Count::ReadSectors, 4.0),
    (Count::WrittenLines, 1.0),
    (Count::WrittenSectors, 4.0),
    (Count::TouchedLines, 1.0),
    (Count::ColdLines, 1.0),
];

/// Who touched a line last, with a bit for each sector that they touched.
#[derive(Clone, Copy, Default)]
struct Line {
    launch: u32,
    block: u32,
    /// How many blocks of that launch came before that one.
    earlier_blocks: u32,
    request: u32,
    read_by_launch: u8,
    written_by_launch: u8,
    by_block: u8,
    by_request: u8,
    /// That of the stretch which it starts.
    queue: Queue,
}

/// So much memory lies in one slice of L2. Two histograms' times on a card both fit this size.
const STRETCH_BYTES: u32 = 512;

/// The turns that a launch's atomics have taken at one stretch.
#[derive(Clone, Copy, Default)]
struct Queue {
    launch: u32,
    turns: u32,
}

/// One request on its way through its lines.
struct Visit<'a> {
    launch: u32,
    block: u32,
    request: u32,
    writes: bool,
    /// An atomic or volatile access goes past L1.
    is_strong: bool,
    distinct: &'a mut Work,
    work: &'a mut Work,
    distances: &'a mut f64,
    lines: u32,
    depth: Depth,
}

impl Lines {
    pub(super) fn begin_launch(&mut self) {
        (self.launch, self.distances) = (self.launch + 1, 0.0);
        self.buffers
            .values_mut()
            .for_each(|buffer| buffer.distinct = Work::default());
    }

    /// Adds the counts of distinct lines to `work`, for a grid `scale` times the blocks that ran.
    /// Gives the mean distance between blocks that share a line, which a sample cannot show.
    pub(super) fn end_launch(&self, scale: f64, work: &mut Work) -> f64 {
        for BufferLines { lines, distinct } in self.buffers.values() {
            for (count, per_line) in DISTINCT {
                work[count] += (distinct[count] * scale).min(lines.len() as f64 * per_line);
            }
        }
        let revisits = work[Count::Rereads] + work[Count::Rewrites];
        if scale > 1.0 {
            0.0
        } else {
            self.distances / revisits.max(1.0)
        }
    }

    /// Counts one request to a buffer of `bytes` bytes, and gives its lines and its depth.
    #[inline]
    pub(super) fn request(
        &mut self,
        region: u32,
        bytes: u32,
        warp: Lanes,
        access: &Access,
        work: &mut Work,
    ) -> (u32, Depth) {
        let new = || BufferLines {
            lines: vec![Line::default(); bytes.div_ceil(LINE_BYTES) as usize],
            distinct: Work::default(),
        };
        let BufferLines { lines, distinct } = self.buffers.entry(region).or_insert_with(new);
        self.request = self.request.wrapping_add(1);
        let mut visit = Visit {
            launch: self.launch,
            block: warp.warp.block,
            request: self.request,
            writes: access.op.writes(),
            is_strong: access.op.is_strong(),
            distinct,
            work,
            distances: &mut self.distances,
            lines: 0,
            depth: Depth::L1,
        };
        for_each_line(access, warp, |line, sectors| {
            visit.touch(&mut lines[line], sectors)
        });
        if access.op.atomic().is_some() {
            visit.count_atomics(lines, access, warp);
        }
        (visit.lines, visit.depth)
    }
}

/// Calls `each` with a line and some of its sectors. A line may come more than once.
#[inline]
fn for_each_line(access: &Access, warp: Lanes, mut each: impl FnMut(usize, u8)) {
    let place = |offset: u32| {
        (
            (offset / LINE_BYTES) as usize,
            1_u8 << (offset % LINE_BYTES / SECTOR_BYTES),
        )
    };
    let mut pending = place(access.offsets[warp.mask.trailing_zeros() as usize]);
    let mut add = |offset| match place(offset) {
        (line, sector) if line == pending.0 => pending.1 |= sector,
        next => {
            each(pending.0, pending.1);
            pending = next;
        }
    };
    match access.span() {
        Some(span) => (span.start / SECTOR_BYTES..span.end.div_ceil(SECTOR_BYTES))
            .for_each(|sector| add(sector * SECTOR_BYTES)),
        None => lanes(warp.mask).for_each(|lane| add(access.offsets[lane])),
    }
    each(pending.0, pending.1);
}

impl Visit<'_> {
    #[inline]
    fn touch(&mut self, line: &mut Line, sectors: u8) {
        if line.launch != self.launch {
            self.distinct[Count::TouchedLines] += 1.0;
            self.distinct[Count::ColdLines] += f64::from(line.launch == 0);
            *line = Line {
                launch: self.launch,
                block: self.block,
                queue: line.queue,
                ..Line::default()
            };
        } else if line.block != self.block {
            self.work[if self.writes {
                Count::Rewrites
            } else {
                Count::Rereads
            }] += 1.0;
            *self.distances += f64::from(line.block.abs_diff(self.block));
            (line.block, line.by_block) = (self.block, 0);
            line.earlier_blocks = line.earlier_blocks.saturating_add(1);
        }
        if line.request != self.request {
            (line.request, line.by_request) = (self.request, 0);
            self.lines += 1;
        }
        let in_l1 = if self.writes || self.is_strong {
            line.by_request
        } else {
            line.by_block
        };
        if sectors & !in_l1 != 0 {
            self.reach_l2(line, sectors & !in_l1);
        }
    }

    fn reach_l2(&mut self, line: &mut Line, sectors: u8) {
        use Count::*;
        let is_new = sectors & !(line.read_by_launch | line.written_by_launch) != 0;
        self.depth = self
            .depth
            .max(if is_new { Depth::FirstTouch } else { Depth::L2 });
        let (by_launch, [l2_lines, l2_sectors, distinct_lines, distinct_sectors]) =
            match self.writes {
                true => (
                    &mut line.written_by_launch,
                    [L2WriteLines, L2WriteSectors, WrittenLines, WrittenSectors],
                ),
                false => (
                    &mut line.read_by_launch,
                    [L2ReadLines, L2ReadSectors, ReadLines, ReadSectors],
                ),
            };
        self.work[l2_lines] += f64::from(line.by_request == 0);
        self.work[l2_sectors] += f64::from(sectors.count_ones());
        let is_common = f64::from(line.earlier_blocks) > self.work[Blocks] / 2.0;
        if is_common && !self.writes && !self.is_strong {
            self.work[CommonLines] += f64::from(line.by_request == 0);
            self.work[CommonSectors] += f64::from(sectors.count_ones());
        }
        self.distinct[distinct_lines] += f64::from(*by_launch == 0);
        self.distinct[distinct_sectors] += f64::from((sectors & !*by_launch).count_ones());
        *by_launch |= sectors;
        line.by_block |= sectors;
        line.by_request |= sectors;
    }

    /// A slice of L2 serves one sector at a time, and each word of it once. So lanes take turns at one
    /// word, unless the assembler has merged their updates.
    fn count_atomics(&mut self, lines: &mut [Line], access: &Access, warp: Lanes) {
        self.work[Count::Atomics] += f64::from(self.lines);
        let updates = if access.op.usage.is_merged { 1 } else { LANES };
        let mut offsets: Vec<u32> = lanes(warp.mask)
            .take(updates)
            .map(|lane| access.offsets[lane])
            .collect();
        offsets.sort_unstable();
        for sector in offsets.chunk_by(|a, b| a / SECTOR_BYTES == b / SECTOR_BYTES) {
            let turns = sector
                .chunk_by(u32::eq)
                .map(<[u32]>::len)
                .max()
                .unwrap_or(0);
            let line =
                &mut lines[(sector[0] / STRETCH_BYTES * STRETCH_BYTES / LINE_BYTES) as usize];
            if line.queue.launch != self.launch {
                line.queue = Queue {
                    launch: self.launch,
                    turns: 0,
                };
            }
            line.queue.turns = line.queue.turns.saturating_add(turns as u32);
            self.work[Count::HottestAtomics] =
                self.work[Count::HottestAtomics].max(line.queue.turns.into());
        }
    }
}
