//! What fences, flags and locks order between threads.
//!
//! In PTX's memory model, a writer releases with a fence and then a strong write, and a reader
//! acquires with a strong read of that and then a fence. A releasing write or an acquiring read is
//! its own fence. Between blocks, all four must have the scope of the grid.
//!
//! Beside that runs a looser order, in which the reader needs no fence, nor does a lock. It tells a
//! handoff that lacks one from no handoff at all.

use std::collections::{HashMap, HashSet};

use ptx::{AtomicOp, Ordering, Scope};

use super::clock::BlockClock;
use super::locks::Locks;
use super::releases::{Knowledge, Learned, Release, Releases, Scoped};
use super::shadow::Stamp;
use crate::kernel::{Kernel, MemoryOp};
use crate::observe::{Access, Lanes};
use crate::registers::lanes;

pub(super) struct Handoffs {
    pub(super) locks: Locks,
    releases: Releases,
    /// By memory and offset.
    words: HashMap<(u64, u32), Published>,
    /// What each block has released through each word, for its own threads.
    within_blocks: HashMap<(u64, u32, u32), Knowledge>,
    /// When each block last made a release to the grid.
    last_releases: HashMap<u32, u32>,
    /// Strong stores, with the blocks that have read them as flags.
    observed: HashSet<(Stamp, u32)>,
    /// Whether the kernel has a compare-and-swap or an exchange, of which locks are made.
    may_lock: bool,
    /// Whether a library in the kernel waits for a flag, as its look-back does.
    pub(super) looks_back: bool,
}

/// What has been released through one word of memory.
#[derive(Clone, Copy, Default)]
struct Published {
    /// For other blocks.
    fenced: Knowledge,
    /// Loosely, for anyone who reads it.
    offered: Knowledge,
    /// Loosely, for whoever takes it as a lock.
    unlocked: Knowledge,
}

impl Handoffs {
    pub(super) fn new(kernel: &Kernel) -> Self {
        Self {
            locks: Locks::default(),
            releases: Releases::default(),
            words: HashMap::new(),
            within_blocks: HashMap::new(),
            last_releases: HashMap::new(),
            observed: HashSet::new(),
            looks_back: kernel
                .accesses
                .iter()
                .any(|op| op.in_library && op.usage.is_awaited),
            may_lock: kernel.accesses.iter().any(is_lock_op),
        }
    }

    pub(super) fn fence(&mut self, clock: &mut BlockClock, at: Lanes, scope: Scope) {
        let learned = &mut clock.warps[at.warp.index].learned;
        self.acquire(learned, learned.pending, scope);
        let (fenced, offered) = (self.release(clock, at, scope), self.offer(clock, at));
        let learned = &mut clock.warps[at.warp.index].learned;
        (learned.fenced, learned.offered) = (fenced, offered);
        clock.has_news = true;
        self.locks.fence(at.warp, scope, clock.now);
    }

    /// Takes in what a strong read finds released through its words.
    pub(super) fn read(&mut self, clock: &mut BlockClock, at: Lanes, access: &Access, memory: u64) {
        if self.words.is_empty() {
            return;
        }
        let (op, learned) = (access.op, &mut clock.warps[at.warp.index].learned);
        for lane in lanes(at.mask) {
            let offset = access.offsets[lane];
            let Some(&published) = self.words.get(&(memory, offset)) else {
                continue;
            };
            clock.has_news = true;
            let found = Scoped {
                block: self
                    .within_blocks
                    .get(&(memory, offset, at.warp.block))
                    .copied()
                    .unwrap_or_default(),
                grid: if op.scope > Scope::Block {
                    published.fenced
                } else {
                    Knowledge::default()
                },
            };
            if matches!(op.ordering, Ordering::Acquire | Ordering::AcqRel) {
                self.acquire(learned, found, op.scope);
            } else {
                self.releases.learn(&mut learned.pending.block, found.block);
                self.releases.learn(&mut learned.pending.grid, found.grid);
            }
            self.releases.learn(&mut learned.seen, published.offered);
            if is_lock_op(op) && access.changed >> lane & 1 != 0 {
                self.releases.learn(&mut learned.seen, published.unlocked);
            }
        }
    }

    /// Releases through a strong write's words what a fence made ready.
    pub(super) fn write(
        &mut self,
        clock: &mut BlockClock,
        at: Lanes,
        access: &Access,
        memory: u64,
    ) {
        let (op, learned, nothing) = (
            access.op,
            clock.warps[at.warp.index].learned,
            Knowledge::default(),
        );
        let (fenced, offered) = match op.ordering {
            Ordering::Release | Ordering::AcqRel => {
                (self.release(clock, at, op.scope), self.offer(clock, at))
            }
            _ => (learned.fenced, learned.offered),
        };
        let unlocking = match op.atomic() {
            None if self.may_lock => at.mask,
            _ if is_lock_op(op) => access.changed,
            _ => 0,
        };
        let unlocked = if unlocking == 0 {
            nothing
        } else {
            self.offer(
                clock,
                Lanes {
                    mask: unlocking,
                    ..at
                },
            )
        };
        if let Some(lane) = lanes(unlocking).next() {
            self.locks
                .change(at.warp, (memory, access.offsets[lane]), op, clock.now);
        }
        for lane in lanes(if offered == nothing {
            unlocking
        } else {
            at.mask
        }) {
            let offset = access.offsets[lane];
            let published = self.words.entry((memory, offset)).or_default();
            self.releases.learn(&mut published.offered, offered);
            self.releases.learn(&mut published.unlocked, unlocked);
            if op.scope > Scope::Block {
                self.releases.learn(&mut published.fenced, fenced.grid);
            }
            if fenced.block != nothing {
                let own = self
                    .within_blocks
                    .entry((memory, offset, at.warp.block))
                    .or_default();
                self.releases.learn(own, fenced.block);
            }
        }
    }

    /// After a barrier, every warp knows what any did.
    pub(super) fn pool(&mut self, clock: &mut BlockClock) {
        let mut all = Learned::default();
        for Learned {
            acquired,
            seen,
            offered,
            ..
        } in clock.warps.iter().map(|warp| warp.learned)
        {
            self.releases.learn(&mut all.acquired, acquired);
            self.releases.learn(&mut all.seen, seen);
            self.releases.learn(&mut all.offered, offered);
        }
        for warp in &mut clock.warps {
            warp.learned = Learned {
                pending: warp.learned.pending,
                fenced: warp.learned.fenced,
                ..all
            };
        }
    }

    /// Notes that `block` has read a strong store as a flag. That store is past, with no fence.
    pub(super) fn observe(&mut self, store: Stamp, block: u32) {
        self.observed.insert((store, block));
    }

    pub(super) fn has_observed(&self, store: Stamp, block: u32) -> bool {
        self.observed.contains(&(store, block))
    }

    /// Whether a thread of `block` that has `knowledge` knows of the `earlier` access.
    pub(super) fn orders(&mut self, earlier: Stamp, block: u32, knowledge: Knowledge) -> bool {
        self.releases.orders(earlier, block, knowledge)
    }

    /// Whether the block of `access` has released anything to the grid since then.
    pub(super) fn has_released_since(&self, access: Stamp, block: u32) -> bool {
        self.last_releases
            .get(&access.thread(block).block)
            .is_some_and(|&time| access.time < time)
    }

    fn acquire(&mut self, learned: &mut Learned, found: Scoped, scope: Scope) {
        self.releases.learn(&mut learned.acquired, found.block);
        if scope > Scope::Block {
            self.releases.learn(&mut learned.acquired, found.grid);
        }
    }

    /// Makes a release of all that the lanes have done and acquired.
    fn release(&mut self, clock: &mut BlockClock, at: Lanes, scope: Scope) -> Scoped {
        let (now, warp) = (clock.tick(), &clock.warps[at.warp.index]);
        let times = [now, warp.synced.partial, clock.barrier];
        let parents = [warp.learned.acquired, warp.learned.fenced.block];
        let block = self.releases.release(
            Release {
                warp: at.warp,
                mask: at.mask,
                times,
            },
            parents,
        );
        if scope == Scope::Block {
            return Scoped {
                block,
                ..warp.learned.fenced
            };
        }
        self.last_releases.insert(at.warp.block, now);
        Scoped { block, grid: block }
    }

    /// The same, in the looser order.
    fn offer(&mut self, clock: &mut BlockClock, at: Lanes) -> Knowledge {
        let (now, warp) = (clock.tick(), &clock.warps[at.warp.index]);
        let times = [now, warp.met.partial, clock.barrier];
        let parents = [warp.learned.seen, warp.learned.offered];
        self.releases.release(
            Release {
                warp: at.warp,
                mask: at.mask,
                times,
            },
            parents,
        )
    }
}

fn is_lock_op(op: &MemoryOp) -> bool {
    matches!(op.atomic(), Some(AtomicOp::Cas | AtomicOp::Exch))
}
