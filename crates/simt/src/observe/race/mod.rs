//! Finds races by happens-before: two accesses race if nothing orders them, whichever ran first here.

mod check;
mod clock;
mod handoff;
mod idiom;
mod inquiry;
mod judge;
mod locks;
mod releases;
mod shadow;
mod verdict;

use std::collections::BTreeSet;

use check::{Agreements, Check, Crowds};
use clock::{BlockClock, Horizon};
use handoff::Handoffs;
use inquiry::StoredValues;
pub(crate) use inquiry::{Doubts, Inquiry};
use judge::Judge;
use ptx::Scope;
use shadow::{Shadow, Stamp};

use super::{Access, Home, Lanes, Meeting, Observer};
use crate::exec::Launch;
use crate::finding::Findings;
use crate::kernel::{AccessKind, CollectiveKind, PlaceId, SegmentId};
use crate::memory::PerBuffer;
use crate::registers::lanes;

/// In a kernel with fences, how many of the first blocks may add to [`Crowds`], and how much each.
const CROWDED_BLOCKS: usize = 16;
const CROWD_ROOM: u32 = 1024;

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
    handoffs: Handoffs,
    agreements: Agreements,
    crowds: Crowds,
    inquiry: &'a Inquiry,
    pub(crate) doubts: Doubts,
    stored: StoredValues,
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
    pub(crate) fn new(
        launch: &'a Launch<'a>,
        expected: &'a BTreeSet<u32>,
        inquiry: &'a Inquiry,
    ) -> Self {
        let mut crowds = Crowds::default();
        if launch.kernel.signals {
            crowds.room = vec![CROWD_ROOM; CROWDED_BLOCKS];
        }
        Self {
            launch,
            buffers: PerBuffer::default(),
            expected,
            surprises: BTreeSet::new(),
            handoffs: Handoffs::new(launch.kernel),
            agreements: Agreements::new(),
            crowds,
            inquiry,
            doubts: Doubts::default(),
            stored: StoredValues::default(),
            findings: Findings::default(),
        }
    }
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
        if let Some(doubts) = self.inquiry.doubts() {
            return self.stored.note(doubts, at, access);
        }
        if access.op.is_strong() && !matches!(access.op.kind, AccessKind::Store) {
            self.handoffs.read(&mut block.clock, at, access, memory);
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
            judge: Judge {
                launch: self.launch,
                clock,
                handoffs: &mut self.handoffs,
                inquiry: self.inquiry,
                doubts: &mut self.doubts,
                findings: &mut self.findings,
                at,
                access,
                reported: Vec::new(),
            },
            agreements: &mut self.agreements,
            crowds: &mut self.crowds,
            at,
            access,
            memory,
            stamp: Stamp::new(owner, clock.now, access.site, at.warp.thread(0).index),
            horizon: Horizon {
                barrier: clock.barrier,
                warp: clock.warps[at.warp.index].synced.whole,
            },
            shift: shadow.shift(),
        };
        check.run(shadow, bytes);
        if access.op.is_strong() && access.op.writes() {
            self.handoffs.write(&mut block.clock, at, access, memory);
        }
    }

    fn fence(&mut self, block: &mut BlockRaces, at: Lanes, scope: Scope) {
        self.handoffs.fence(&mut block.clock, at, scope);
    }

    fn meet(&mut self, block: &mut BlockRaces, meeting: &Meeting) {
        let orders_memory = meeting.parts[0].collective.kind == CollectiveKind::Sync;
        let mut remaining = meeting.mask;
        while let Some(lane) = lanes(remaining).next() {
            let group = meeting.members[lane] & meeting.mask | 1 << lane;
            block.clock.meet(
                meeting.warp.index,
                group,
                group == meeting.live,
                orders_memory,
            );
            remaining &= !group;
        }
    }

    fn converge(&mut self, block: &mut BlockRaces, at: Lanes) {
        block.clock.meet(at.warp.index, at.mask, true, true);
    }

    fn barrier(&mut self, block: &mut BlockRaces, _: Option<SegmentId>) {
        let clock = &mut block.clock;
        clock.barrier = clock.tick();
        if std::mem::take(&mut clock.has_news) {
            self.handoffs.pool(clock);
        }
    }

    fn objects(&self) -> bool {
        !self.surprises.is_empty() || self.stored.differ
    }
}
