//! Finds races by happens-before: two accesses race if nothing orders them, whichever ran first here.

mod check;
mod clock;
mod releases;
mod shadow;
mod verdict;

use std::collections::BTreeSet;

use check::{Agreements, Check};
use clock::{BlockClock, Horizon};
use ptx::{AtomicOp, Ordering, Scope};
use releases::{Knowledge, Release, Releases};
use shadow::{Shadow, Stamp};

use super::{Access, Home, Lanes, Meeting, Observer};
use crate::exec::Launch;
use crate::finding::Findings;
use crate::kernel::{AccessKind, PlaceId};
use crate::memory::PerBuffer;
use crate::registers::{Mask, lanes};

/// Watches one core's blocks.
///
/// Most reads are of inputs, which cannot race as nothing writes them. So a buffer's reads are only
/// recorded once it is known to be written. If that comes as a surprise, the launch is run again.
pub(crate) struct RaceChecker<'a> {
    launch: &'a Launch<'a>,
    buffers: PerBuffer<Watched>,
    /// The regions of the buffers that are known to be both read and written.
    expected: &'a BTreeSet<u32>,
    /// The regions of those that turned out to be.
    pub(crate) surprises: BTreeSet<u32>,
    releases: Releases,
    agreements: Agreements,
    /// Whether the kernel has a compare-and-swap or an exchange, of which locks are made.
    may_lock: bool,
    pub(crate) findings: Findings<PlaceId>,
}

enum Watched {
    Untouched,
    OnlyRead,
    Shadowed(Shadow),
}

#[derive(Default)]
pub(crate) struct BlockRaces {
    clock: BlockClock,
    shared: Shadow,
}

impl<'a> RaceChecker<'a> {
    pub(crate) fn new(launch: &'a Launch<'a>, expected: &'a BTreeSet<u32>) -> Self {
        Self {
            launch,
            buffers: PerBuffer::default(),
            expected,
            surprises: BTreeSet::new(),
            releases: Releases::default(),
            agreements: Agreements::new(),
            may_lock: launch
                .kernel
                .accesses
                .iter()
                .any(|op| is_lock_op(op.atomic())),
            findings: Findings::default(),
        }
    }

    /// Makes a release of all that the lanes have done and learned.
    fn release(&mut self, clock: &mut BlockClock, at: Lanes, scope: Scope) -> Knowledge {
        let now = clock.tick();
        let warp = &clock.warps[at.warp.index];
        let release = Release {
            warp: at.warp,
            mask: at.mask,
            times: [now, warp.partial, clock.barrier],
            within_block: scope == Scope::Block,
        };
        self.releases.release(release, [warp.acquired, warp.fenced])
    }

    /// Reading a flag or doing an atomic acquires what was released through it.
    fn acquire(&mut self, clock: &mut BlockClock, at: Lanes, access: &Access, memory: u64) {
        if self.releases.words.is_empty() || matches!(access.op.kind, AccessKind::Store) {
            return;
        }
        let acquired = &mut clock.warps[at.warp.index].acquired;
        for lane in lanes(at.mask) {
            let Some(&published) = self.releases.words.get(&(memory, access.offsets[lane])) else {
                continue;
            };
            clock.has_news = true;
            *acquired = self.releases.join(*acquired, published.fenced);
            if is_lock_op(access.op.atomic()) && access.changed >> lane & 1 != 0 {
                *acquired = self.releases.join(*acquired, published.unlocked);
            }
        }
    }

    /// Writing a flag or doing an atomic releases what a fence made ready. A lock needs no fence.
    fn publish(&mut self, clock: &mut BlockClock, at: Lanes, access: &Access, memory: u64) {
        let op = access.op;
        let fenced = match op.ordering {
            Ordering::Release | Ordering::AcqRel => self.release(clock, at, op.scope),
            _ => clock.warps[at.warp.index].fenced,
        };
        let unlocking: Mask = match op.atomic() {
            None if self.may_lock => at.mask,
            atomic if is_lock_op(atomic) => access.changed,
            _ => 0,
        };
        let nothing = Knowledge::default();
        let unlocked = if unlocking == 0 {
            nothing
        } else {
            self.release(
                clock,
                Lanes {
                    mask: unlocking,
                    ..at
                },
                Scope::Gpu,
            )
        };
        let publishing = if fenced == nothing {
            unlocking
        } else {
            at.mask
        };
        for lane in lanes(publishing) {
            let key = (memory, access.offsets[lane]);
            let mut published = self.releases.words.get(&key).copied().unwrap_or_default();
            published.fenced = self.releases.join(published.fenced, fenced);
            published.unlocked = self.releases.join(published.unlocked, unlocked);
            self.releases.words.insert(key, published);
        }
    }
}

fn is_lock_op(atomic: Option<AtomicOp>) -> bool {
    matches!(atomic, Some(AtomicOp::Cas | AtomicOp::Exch))
}

impl Watched {
    /// The shadow, if the access needs one. `surprise` is called if earlier reads are missing from it.
    fn shadow(&mut self, writes: bool, surprise: impl FnOnce()) -> Option<&mut Shadow> {
        match (&*self, writes) {
            (Self::Shadowed(_), _) => {}
            (_, false) => *self = Self::OnlyRead,
            (Self::OnlyRead, true) => surprise(),
            (Self::Untouched, true) => *self = Self::Shadowed(Shadow::default()),
        }
        match self {
            Self::Shadowed(shadow) => Some(shadow),
            Self::Untouched | Self::OnlyRead => None,
        }
    }
}

impl Observer for RaceChecker<'_> {
    type Block = BlockRaces;

    fn begin_block(&mut self, block: &mut BlockRaces, _: u32) {
        if block.clock.now > u32::MAX / 2 {
            *block = BlockRaces::default();
        }
        block.clock.restart(self.launch.warps());
    }

    fn follows_private_memory(&self, _: &BlockRaces) -> bool {
        false
    }

    fn access(&mut self, block: &mut BlockRaces, at: Lanes, access: &Access) {
        let (memory, owner, bytes) = match access.home {
            Home::Global(region, buffer) => (region.into(), at.warp.block + 1, buffer.size),
            Home::Shared(_) => (
                u64::from(at.warp.block + 1) << 32,
                0,
                self.launch.shared_bytes(),
            ),
            Home::Local(_) | Home::ReadOnly(_) => return,
        };
        if access.op.is_strong() {
            self.acquire(&mut block.clock, at, access, memory);
        }
        let shadow = match access.home {
            Home::Global(region, _) => {
                let new = || {
                    if self.expected.contains(&region) {
                        Watched::Shadowed(Shadow::default())
                    } else {
                        Watched::Untouched
                    }
                };
                self.buffers
                    .entry(region, new)
                    .shadow(access.op.writes(), || self.surprises.extend([region]))
            }
            _ => Some(&mut block.shared),
        };
        let (Some(shadow), clock) = (shadow, &block.clock) else {
            return;
        };
        let mut check = Check {
            launch: self.launch,
            clock,
            releases: &mut self.releases,
            agreements: &mut self.agreements,
            findings: &mut self.findings,
            at,
            access,
            memory,
            stamp: Stamp::new(owner, clock.now, access.site, at.warp.thread(0).index),
            horizon: Horizon {
                barrier: clock.barrier,
                warp: clock.warps[at.warp.index].whole,
            },
            reported: Vec::new(),
        };
        check.run(shadow, bytes);
        if access.op.is_strong() && access.op.writes() {
            self.publish(&mut block.clock, at, access, memory);
        }
    }

    fn fence(&mut self, block: &mut BlockRaces, at: Lanes, scope: Scope) {
        block.clock.warps[at.warp.index].fenced = self.release(&mut block.clock, at, scope);
        block.clock.has_news = true;
    }

    fn meet(&mut self, block: &mut BlockRaces, meeting: &Meeting) {
        let mut remaining = meeting.mask;
        while let Some(lane) = lanes(remaining).next() {
            let group = meeting.members[lane] & meeting.mask | 1 << lane;
            block
                .clock
                .meet(meeting.warp.index, group, group == meeting.live);
            remaining &= !group;
        }
    }

    fn converge(&mut self, block: &mut BlockRaces, at: Lanes) {
        block.clock.meet(at.warp.index, at.mask, true);
    }

    /// After a barrier every warp knows what any did, and any may release what another fenced.
    fn barrier(&mut self, block: &mut BlockRaces, _: u32) {
        let clock = &mut block.clock;
        clock.barrier = clock.tick();
        if !std::mem::take(&mut clock.has_news) {
            return;
        }
        let (mut acquired, mut fenced) = Default::default();
        for warp in &clock.warps {
            acquired = self.releases.join(acquired, warp.acquired);
            fenced = self.releases.join(fenced, warp.fenced);
        }
        for warp in &mut clock.warps {
            (warp.acquired, warp.fenced) = (acquired, fenced);
        }
    }

    fn objects(&self) -> bool {
        !self.surprises.is_empty()
    }
}
