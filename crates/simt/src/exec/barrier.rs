//! Barriers: who waits at them, and when they open.

use ptx::ReductionOp;

use super::block::BARRIERS;
use super::executor::Running;
use super::warp::{Path, Warp};
use super::{Block, Executor};
use crate::kernel::{Barrier, End, Kernel, SegmentId};
use crate::observe::Observer;
use crate::registers::{Class, LANES, Mask};

impl<O: Observer> Running<'_, '_, O> {
    #[inline(always)]
    pub(super) fn arrive_at_barrier(&mut self, barrier: &Barrier, path: Path) {
        if barrier.waits {
            self.warp.at_barrier.push(path);
        } else {
            self.announce(barrier, path);
        }
    }

    #[inline(never)]
    fn announce(&mut self, barrier: &Barrier, path: Path) {
        self.block.arrivals[number(self.warp, barrier, path)] += path.mask.count_ones();
        self.warp.schedule(
            self.launch.kernel.segment(path.segment).successors[0],
            path.mask,
        );
    }
}

impl<O: Observer> Executor<'_, O> {
    /// Opens the barriers that have all their threads, and tells whether there was one.
    #[inline(always)]
    pub(super) fn release_barriers(&mut self, block: &mut Block<O::Block>) -> bool {
        let kernel = self.launch.kernel;
        let Some(&Path { segment, .. }) =
            block.warps.iter().find_map(|warp| warp.at_barrier.first())
        else {
            return false;
        };
        let barrier = barrier_at(kernel, segment);
        let is_here = |warp: &Warp| waiting_at(warp, segment) == warp.live;
        let is_full = barrier.threads.is_none() && block.warps.iter().all(is_here);
        if !is_full
            && (self.observer.minds_barriers() || !are_whole_warps_waiting(kernel, &block.warps))
        {
            return (0..BARRIERS).fold(false, |any, id| self.release_counted(block, id) | any);
        }
        self.observer
            .barrier(&mut block.common.watched, Some(segment));
        if !is_full || barrier.reduction.is_some() {
            self.release(block, |_, _| true);
            return true;
        }
        let segment = self.follow_phases(block, kernel.segment(segment).successors[0]);
        for warp in block.warps.iter_mut().filter(|warp| warp.live != 0) {
            warp.at_barrier.clear();
            warp.ready.push(Path {
                segment,
                mask: warp.live,
            });
        }
        true
    }

    /// Opens a barrier that was given a count of threads, if that many have come.
    #[inline(never)]
    fn release_counted(&mut self, block: &mut Block<O::Block>, id: usize) -> bool {
        let kernel = self.launch.kernel;
        let needed = |warp: &Warp, path: Path| {
            let barrier = barrier_at(kernel, path.segment);
            let count = barrier
                .threads
                .filter(|_| number(warp, barrier, path) == id)?;
            Some(warp.row(count)[path.mask.trailing_zeros() as usize])
        };
        let (mut present, mut expected) = (block.common.arrivals[id], None);
        for warp in &block.warps {
            let waiting = warp
                .at_barrier
                .iter()
                .filter_map(|&path| Some((needed(warp, path)?, path.mask)));
            let mask = waiting.fold(0, |all, (count, mask)| {
                expected = Some(count);
                all | mask
            });
            present += if mask != 0 && mask == warp.live {
                LANES as u32
            } else {
                0
            };
        }
        let is_full = expected.is_some_and(|expected| present >= expected);
        if is_full {
            block.common.arrivals[id] = 0;
            self.observer.barrier(&mut block.common.watched, None);
            self.release(block, |warp, path| needed(warp, path).is_some());
        }
        is_full
    }

    #[inline(never)]
    fn release(&mut self, block: &mut Block<O::Block>, is_chosen: impl Fn(&Warp, Path) -> bool) {
        let kernel = self.launch.kernel;
        let (mut threads, mut votes) = (0, 0);
        for warp in &block.warps {
            for &path in warp
                .at_barrier
                .iter()
                .filter(|&&path| is_chosen(warp, path))
            {
                if let Some((_, vote, _)) = barrier_at(kernel, path.segment).reduction {
                    threads += path.mask.count_ones();
                    votes += (path.mask & vote.lanes(&warp.registers)).count_ones();
                }
            }
        }
        for warp in &mut block.warps {
            while let Some(index) = warp
                .at_barrier
                .iter()
                .position(|&path| is_chosen(warp, path))
            {
                let path = warp.at_barrier.swap_remove(index);
                deliver(
                    warp,
                    barrier_at(kernel, path.segment),
                    path.mask,
                    threads,
                    votes,
                );
                warp.schedule(kernel.segment(path.segment).successors[0], path.mask);
            }
        }
    }
}

#[inline]
fn waiting_at(warp: &Warp, segment: SegmentId) -> Mask {
    if let [only] = warp.at_barrier[..]
        && only.segment == segment
    {
        return only.mask;
    }
    let here = warp
        .at_barrier
        .iter()
        .filter(|path| path.segment == segment);
    here.fold(0, |mask, path| mask | path.mask)
}

/// A card counts the warps that come to a barrier's number, and does not mind by which line.
fn are_whole_warps_waiting(kernel: &Kernel, warps: &[Warp]) -> bool {
    let mut numbers = warps.iter().filter(|warp| warp.live != 0).map(|warp| {
        let &path = warp.at_barrier.first()?;
        let barrier = barrier_at(kernel, path.segment);
        let is_whole = barrier.threads.is_none() && waiting_at(warp, path.segment) == warp.live;
        is_whole.then(|| number(warp, barrier, path))
    });
    numbers
        .next()
        .is_some_and(|first| first.is_some() && numbers.all(|number| number == first))
}

fn barrier_at(kernel: &Kernel, segment: u32) -> &Barrier {
    match &kernel.segment(segment).end {
        End::Barrier(barrier) => barrier,
        _ => unreachable!("only a segment that ends in a barrier sends its lanes to wait at one"),
    }
}

fn number(warp: &Warp, barrier: &Barrier, path: Path) -> usize {
    warp.row(barrier.id)[path.mask.trailing_zeros() as usize] as usize % BARRIERS
}

/// Gives lanes the result of a barrier's reduction, in which `votes` of `threads` said yes.
fn deliver(warp: &mut Warp, barrier: &Barrier, mask: Mask, threads: u32, votes: u32) {
    let Some((op, _, result)) = barrier.reduction else {
        return;
    };
    let value = match op {
        ReductionOp::Popc => votes,
        ReductionOp::And => u32::from(votes == threads),
        ReductionOp::Or => u32::from(votes > 0),
    };
    match result.class {
        Class::Predicate => {
            warp.set_predicate(result.slot, mask, if value == 0 { 0 } else { mask })
        }
        Class::Narrow | Class::Wide => warp.set_row(result.slot, mask, &[value; LANES]),
    }
}
