//! Runs a load, a store or an atomic: finds what the addresses point into, and checks their bounds.

use super::area::Area;
use super::executor::Running;
use super::transfer;
use crate::kernel::{AccessKind, MemoryOp, Site};
use crate::memory::words::Word;
use crate::observe::{Access, Home, Observer, Pattern};
use crate::registers::{LANES, Mask, Row, expand, lanes};

impl<O: Observer> Running<'_, '_, O> {
    #[inline]
    pub(super) fn access(&mut self, site: Site, mask: Mask) {
        let op = self.launch.kernel.access(site);
        match op.local_word {
            Some(word)
                if !self
                    .executor
                    .observer
                    .follows_private_memory(&self.block.watched) =>
            {
                transfer::local_words(self.warp, op, word, mask);
            }
            _ => self.launch.kernel.cpu.vectorize(
                #[inline(always)]
                || {
                    let mut remaining = mask;
                    while remaining != 0 {
                        remaining &= !self.serve(site, op, remaining);
                    }
                },
            ),
        }
    }

    /// Serves the lanes that point into the same area as the first, and returns them: nearly always all.
    #[inline(always)]
    fn serve(&mut self, site: Site, op: &MemoryOp, mask: Mask) -> Mask {
        let lane = mask.trailing_zeros() as usize % LANES;
        let (low, high) = (self.warp.row(op.address[0]), self.warp.row(op.address[1]));
        let address =
            (u64::from(high[lane]) << 32 | u64::from(low[lane])).wrapping_add_signed(op.offset);
        let area = match Area::of(self.launch, self.warp, address) {
            Some(area)
                if area.holds(address, op.size) && area.takes(op) && area.aligns(address, op) =>
            {
                area
            }
            _ => return self.refuse(op, lane, address),
        };
        let mut offsets = [0; LANES];
        let (served, pattern) = survey([low, high], op, mask, &area, &mut offsets);
        let mut access = Access {
            site,
            op,
            home: area.home,
            offsets: &offsets,
            pattern,
            changed: 0,
        };
        for &subscript in &op.spelling.subscripts {
            let within = |scaled: &u32| scaled.wrapping_add(subscript.start);
            let row = self.warp.row(subscript.scaled);
            if row.iter().map(within).fold(0, u32::max) >= subscript.bytes {
                let strays = lanes(served).filter(|&lane| within(&row[lane]) >= subscript.bytes);
                let strays = strays.fold(0, |strays, lane| strays | 1 << lane);
                lanes(strays).for_each(|lane| self.report_overrun(&access, subscript, lane));
            }
        }
        access.changed = self.transfer(&access, served);
        let (observer, watched) = (&mut self.executor.observer, &mut self.block.watched);
        if matches!(area.home, Home::Global(..) | Home::Shared(_))
            || observer.follows_private_memory(watched)
        {
            observer.access(watched, self.warp.lanes(served), &access);
        }
        served
    }

    #[cold]
    fn refuse(&mut self, op: &MemoryOp, lane: usize, address: u64) -> Mask {
        self.refuse_access(op, lane, address, Area::of(self.launch, self.warp, address));
        1 << lane
    }

    /// Moves the data, and returns the lanes whose atomics changed anything.
    #[inline(always)]
    fn transfer(&mut self, access: &Access, mask: Mask) -> Mask {
        let (op, log) = (access.op, &mut self.executor.log);
        let words: &[Word] = match access.home {
            Home::Local(_) => {
                transfer::local(self.warp, access, mask);
                return 0;
            }
            Home::Shared(_) => &self.block.shared,
            Home::ReadOnly(buffer) => &buffer.words,
            Home::Global(_, buffer) => {
                log.polls += u64::from(op.is_strong() && !op.results.is_empty());
                if op.writes() && self.executor.is_undoable {
                    // No request spans more than two pages.
                    access.each_range(mask, |bytes| {
                        [bytes.start, bytes.end - 1]
                            .into_iter()
                            .for_each(|at| buffer.save(at))
                    });
                }
                &buffer.words
            }
        };
        let changed = match op.kind {
            AccessKind::Load => {
                transfer::load(self.warp, words, access, mask);
                return 0;
            }
            AccessKind::Store => {
                if transfer::store(self.warp, words, access, mask) {
                    mask
                } else {
                    0
                }
            }
            AccessKind::Atomic(_, atomic) => {
                let apply = match access.home {
                    Home::Shared(_) => atomic.in_shared,
                    _ => atomic.in_global,
                };
                transfer::update(self.warp, words, access, mask, apply)
            }
        };
        log.changes += u64::from(changed != 0);
        log.global_changes += u64::from(changed != 0 && matches!(access.home, Home::Global(..)));
        changed
    }
}

/// Finds the lanes of `mask` that may access `area`, as its first lane may, with their offsets.
#[inline(always)]
fn survey(
    [low, high]: [&Row; 2],
    op: &MemoryOp,
    mask: Mask,
    area: &Area,
    offsets: &mut Row,
) -> (Mask, Pattern) {
    let first = mask.trailing_zeros() as usize % LANES;
    let (shift, size_bits) = (area.offset(op.offset as u64), op.size.trailing_zeros());
    let active = expand(mask);
    let (mut elsewhere, mut unequal, mut out_of_step) = (0, 0, 0);
    for lane in 0..LANES {
        let step = low[lane].wrapping_sub(low[first]);
        offsets[lane] = low[lane].wrapping_add(shift);
        elsewhere |= (high[lane] ^ high[first]) & active[lane];
        unequal |= step & active[lane];
        out_of_step |=
            (step ^ (lane as u32).wrapping_sub(first as u32) << size_bits) & active[lane];
    }
    if elsewhere | unequal == 0 {
        return (mask, Pattern::Uniform);
    }
    let last = area.size - op.size;
    let is_outside = |offset: u32| {
        let within = offset.wrapping_sub(area.start);
        (within > last) | (within & (op.size - 1) != 0)
    };
    let run = mask >> first;
    if elsewhere | out_of_step == 0
        && run & run.wrapping_add(1) == 0
        && !is_outside(offsets[mask.ilog2() as usize])
    {
        return (mask, Pattern::Consecutive);
    }
    let strays = (0..LANES).fold(elsewhere, |strays, lane| {
        strays | u32::from(is_outside(offsets[lane])) & active[lane]
    });
    let others = lanes(if strays == 0 { 0 } else { mask })
        .filter(|&lane| high[lane] != high[first] || is_outside(offsets[lane]));
    (
        others.fold(mask, |served, lane| served & !(1 << lane)),
        Pattern::Scattered,
    )
}
