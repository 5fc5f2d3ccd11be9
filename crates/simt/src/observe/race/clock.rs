//! What barriers and `__syncwarp` order within a block.
//!
//! A block's time goes up by one whenever any of its threads synchronise. So instead of a vector
//! clock for each thread, it is enough to know when each set of threads last did.

use super::releases::Learned;
use super::shadow::Stamp;
use crate::registers::{LANES, Mask, lanes};

#[derive(Default)]
pub(super) struct BlockClock {
    pub(super) now: u32,
    /// Everything that the block did before this time is behind a barrier.
    pub(super) barrier: u32,
    pub(super) warps: Vec<WarpClock>,
    /// Whether some warp has learned or fenced something since the last barrier.
    pub(super) has_news: bool,
}

#[derive(Clone, Default)]
pub(super) struct WarpClock {
    /// Its meetings at `__syncwarp`, which order memory.
    pub(super) synced: Meetings,
    /// Those at shuffles and votes too, which do not.
    pub(super) met: Meetings,
    pub(super) learned: Learned,
}

/// When a warp's lanes have met.
#[derive(Clone, Default)]
pub(super) struct Meetings {
    /// When all of them last did.
    pub(super) whole: u32,
    /// When any of them last did.
    pub(super) partial: u32,
    /// For each lane, the time up to which it has heard from each other lane. Empty until needed.
    heard: Vec<[u32; LANES]>,
}

impl Meetings {
    pub(super) fn add(&mut self, now: u32, mask: Mask, is_whole: bool) {
        self.partial = now;
        if is_whole {
            self.whole = now;
            return;
        }
        self.heard.resize(LANES, [0; LANES]);
        let mut pooled = [0; LANES];
        for lane in lanes(mask) {
            pooled = std::array::from_fn(|other| pooled[other].max(self.heard[lane][other]));
            pooled[lane] = now;
        }
        lanes(mask).for_each(|lane| self.heard[lane] = pooled);
    }

    /// Whether the two lanes have met between `earlier` and `later`, which is of this warp.
    pub(super) fn separate(&self, earlier: Stamp, later: Stamp) -> bool {
        let heard = self
            .heard
            .get(later.lane())
            .map_or(0, |heard| heard[earlier.lane()]);
        earlier.shares_warp_with(later) && earlier.time < heard.max(self.whole)
    }
}

impl BlockClock {
    /// Starts a new block. Time runs on, so the last block's stamps in shared memory are all past.
    pub(super) fn restart(&mut self, warps: usize) {
        self.barrier = self.tick();
        self.warps.clear();
        self.warps.resize(warps, WarpClock::default());
        self.has_news = false;
    }

    pub(super) fn tick(&mut self) -> u32 {
        self.now += 1;
        self.now
    }

    pub(super) fn meet(&mut self, warp: usize, mask: Mask, is_whole: bool, orders_memory: bool) {
        let (now, warp) = (self.tick(), &mut self.warps[warp]);
        warp.met.add(now, mask, is_whole);
        if orders_memory {
            warp.synced.add(now, mask, is_whole);
        }
    }
}

/// The part of a block's clock that settles nearly every question about one warp's access.
#[derive(Clone, Copy)]
pub(super) struct Horizon {
    pub(super) barrier: u32,
    pub(super) warp: u32,
}

impl Horizon {
    /// Whether it orders each of `earlier` before its own lane of a row, whose first is `later`.
    #[inline]
    pub(super) fn orders_row(self, earlier: impl Iterator<Item = Stamp>, later: Stamp) -> bool {
        earlier
            .enumerate()
            .all(|(lane, earlier)| self.orders(earlier, later.of_lane(lane)))
    }

    /// Whether `earlier` is no access, or plainly happens before `later`.
    #[inline]
    pub(super) fn orders(self, earlier: Stamp, later: Stamp) -> bool {
        if earlier.owner != later.owner {
            return earlier.time == 0;
        }
        earlier.time < self.barrier
            || earlier.index() == later.index()
            || earlier.time < self.warp && earlier.warp() == later.warp()
    }
}
