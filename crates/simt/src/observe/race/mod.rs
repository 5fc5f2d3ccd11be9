//! Finds races by happens-before: two accesses race if nothing orders them, whichever ran first here.

mod check;
mod clock;
mod handoff;
mod idiom;
mod inquiry;
mod judge;
mod locks;
mod releases;
mod screen;
mod shadow;
mod verdict;

use check::{Agreements, Check, Crowds};
use clock::{BlockClock, Horizon};
use handoff::Handoffs;
use inquiry::StoredValues;
pub(crate) use inquiry::{Doubts, Inquiry};
use judge::Judge;
use ptx::Scope;
use screen::Screen;
use shadow::{Shadow, Stamp};

use super::{Access, Home, Lanes, Lesson, Lessons, Meeting, Observer};
use crate::exec::Launch;
use crate::finding::Findings;
use crate::kernel::{AccessKind, CollectiveKind, MemoryOp, PlaceId, SegmentId};
use crate::memory::{PerBuffer, address};
use crate::registers::{LANES, lanes};

/// In a kernel with fences, how many of the first blocks may add to [`Crowds`], and how much each.
const CROWDED_BLOCKS: usize = 16;
const CROWD_ROOM: u32 = 1024;

/// A smaller grid would lose more by an attempt that fails than it gains by a [`Screen`].
const FEWEST_SCREENED_BLOCKS: u64 = 16;

/// Watches one core's blocks.
///
/// Most reads are of inputs, which cannot race as nothing writes them. So a buffer's reads are only
/// recorded once it is known to be written. If that comes as a surprise, the launch is run again.
pub(crate) struct RaceChecker<'a> {
    launch: &'a Launch<'a>,
    buffers: PerBuffer<Watched>,
    lessons: &'a Lessons,
    /// What it should have known from the start.
    pub(crate) surprises: Lessons,
    handoffs: Handoffs,
    agreements: Agreements,
    crowds: Crowds,
    inquiry: &'a Inquiry,
    pub(crate) doubts: Doubts,
    stored: StoredValues,
    pub(crate) findings: Findings<PlaceId>,
}

/// What is kept of the accesses to one memory.
#[derive(Default)]
enum Watched {
    #[default]
    Untouched,
    OnlyRead,
    Screened(Screen),
    Shadowed(Shadow),
}

#[derive(Default)]
pub(crate) struct BlockRaces {
    clock: BlockClock,
    shared: Watched,
}

impl<'a> RaceChecker<'a> {
    pub(crate) fn new(launch: &'a Launch<'a>, lessons: &'a Lessons, inquiry: &'a Inquiry) -> Self {
        let mut crowds = Crowds::default();
        if launch.kernel.signals {
            crowds.room = vec![CROWD_ROOM; CROWDED_BLOCKS];
        }
        Self {
            launch,
            buffers: PerBuffer::default(),
            lessons,
            surprises: Lessons::new(),
            handoffs: Handoffs::new(launch.kernel),
            agreements: Agreements::new(),
            crowds,
            inquiry,
            doubts: Doubts::default(),
            stored: StoredValues::default(),
            findings: Findings::default(),
        }
    }

    /// Checks an access in full.
    fn check(&mut self, block: &mut BlockRaces, at: Lanes, access: &Access, memory: u64) {
        let (watched, owner, bytes) = match access.home {
            Home::Global(region, buffer) => {
                let watched = self.buffers.entry(region, Watched::default);
                (watched, at.warp.block + 1, buffer.size)
            }
            _ => (&mut block.shared, 0, self.launch.shared_bytes()),
        };
        let (Watched::Shadowed(shadow), clock) = (watched, &block.clock) else {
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
    }

    /// Records an access as cheaply as its memory allows, and tells whether it needs [`Self::check`].
    #[inline(always)]
    fn screen(&mut self, block: &mut BlockRaces, at: &Lanes, access: &Access) -> bool {
        let (launch, lessons) = (self.launch, self.lessons);
        let mut thread = (at.warp.index * LANES) as u32;
        let (watched, region) = match access.home {
            Home::Global(region, buffer) => {
                let watched = self.buffers.entry(region, Watched::default);
                match (&watched, access.op.writes()) {
                    (Watched::Untouched, false) if !lessons.contains(&Lesson::InPlace(region)) => {
                        *watched = Watched::OnlyRead
                    }
                    (Watched::Untouched, _) => {
                        *watched = Watched::new(launch, lessons, region, buffer.size)
                    }
                    (Watched::OnlyRead, true) => _ = self.surprises.insert(Lesson::InPlace(region)),
                    _ => {}
                }
                let before = at.warp.block.wrapping_mul((launch.warps() * LANES) as u32);
                thread = thread.wrapping_add(before);
                (watched, region)
            }
            _ => (&mut block.shared, address::SHARED),
        };
        if let Watched::Screened(screen) = watched
            && !screen.passes(launch.kernel.cpu, thread, access)
        {
            self.surprises.insert(match screen.is_only_read() {
                true => Lesson::InPlace(region),
                false => Lesson::Contested(region),
            });
        }
        matches!(watched, Watched::Shadowed(_))
    }

    /// Watches an access that may take part in a handoff, or that an inquiry is about.
    fn watch_closely(&mut self, block: &mut BlockRaces, at: Lanes, access: &Access) {
        if let Some(doubts) = self.inquiry.doubts() {
            return self.stored.note(doubts, at, access);
        }
        let memory = memory_of(at, access);
        if !matches!(access.op.kind, AccessKind::Store) {
            self.handoffs.read(&mut block.clock, at, access, memory);
        }
        if self.screen(block, &at, access) {
            self.check(block, at, access, memory);
        }
        if access.op.writes() {
            self.handoffs.write(&mut block.clock, at, access, memory);
        }
    }
}

/// A number that tells a buffer, or a block's shared memory, from all others.
fn memory_of(at: Lanes, access: &Access) -> u64 {
    match access.home {
        Home::Global(region, _) => region.into(),
        _ => u64::from(at.warp.block + 1) << 32,
    }
}

impl Watched {
    /// Starts to record the accesses to a memory of so many bytes.
    #[cold]
    fn new(launch: &Launch, lessons: &Lessons, region: u32, bytes: u32) -> Self {
        let blocks = launch.shape.blocks();
        let may_screen = blocks >= FEWEST_SCREENED_BLOCKS
            && blocks * ((launch.warps() * LANES) as u64) < screen::NUMBERS.into()
            && !lessons.contains(&Lesson::Contested(region));
        if may_screen {
            Self::Screened(Screen::new(
                bytes,
                lessons.contains(&Lesson::InPlace(region)),
            ))
        } else {
            Self::Shadowed(Shadow::default())
        }
    }

    fn pass_barrier(&mut self, launch: &Launch) {
        if let Self::Screened(screen) = self {
            screen.begin_period((launch.warps() * LANES) as u32);
        }
    }
}

impl Observer for RaceChecker<'_> {
    type Block = BlockRaces;

    fn begin_block(&mut self, block: &mut BlockRaces, _: u32) {
        let launch = self.launch;
        if block.clock.now == 0 || block.clock.now > u32::MAX / 2 {
            *block = BlockRaces {
                clock: BlockClock::default(),
                shared: Watched::new(launch, self.lessons, address::SHARED, launch.shared_bytes()),
            };
        }
        block.clock.restart(launch.warps());
        block.shared.pass_barrier(launch);
    }

    fn needs_only_one(&self, op: &MemoryOp, home: Home) -> bool {
        match home {
            Home::Global(region, _) => {
                !op.writes()
                    && self.inquiry.doubts().is_none()
                    && !self.lessons.contains(&Lesson::InPlace(region))
                    && matches!(self.buffers.get(region), None | Some(Watched::OnlyRead))
            }
            Home::Shared(_) => {
                !op.writes()
                    && self.inquiry.doubts().is_none()
                    && !self.lessons.contains(&Lesson::InPlace(address::SHARED))
            }
            Home::Local(_) | Home::ReadOnly(_) => true,
        }
    }

    #[inline(always)]
    fn trusted_bytes(&self, block: &BlockRaces) -> u32 {
        match &block.shared {
            Watched::Screened(screen) if screen.is_only_read() => u32::MAX,
            _ => 0,
        }
    }

    fn follows_private_memory(&self, _: &BlockRaces) -> bool {
        false
    }

    #[inline(always)]
    fn access(&mut self, block: &mut BlockRaces, at: &Lanes, access: &Access) {
        match access.home {
            Home::Local(_) | Home::ReadOnly(_) => {}
            _ if access.op.is_strong() || self.inquiry.doubts().is_some() => {
                self.watch_closely(block, *at, access)
            }
            _ if self.screen(block, at, access) => {
                self.check(block, *at, access, memory_of(*at, access))
            }
            _ => {}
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
        block.shared.pass_barrier(self.launch);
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
