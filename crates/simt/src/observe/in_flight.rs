//! Finds shared memory that is used while an asynchronous copy into it may not have arrived.
//!
//! Each copy gets a *ticket* from whoever issues it. Its word is safe for a thread once that
//! thread knows of a wait that covers the ticket: its own, or one before a barrier that both passed.

use std::collections::VecDeque;

use diagnostic::Kind;
use ptx::Scope;

use super::{Access, Home, Lanes, Meeting, Observer};
use crate::Finding;
use crate::exec::Launch;
use crate::finding::{Findings, Likeness};
use crate::kernel::{PlaceId, Purpose, Site, TaskKind};
use crate::registers::{LANES, Mask, lanes};
use crate::shape::WarpId;

/// Each lane of a warp issues its own copies, and then there are the warp's bulk ones.
const ISSUERS_A_WARP: usize = LANES + 1;

pub(crate) struct CopyChecker<'a> {
    launch: &'a Launch<'a>,
    pub(crate) findings: Findings<PlaceId>,
}

#[derive(Default)]
pub(crate) struct BlockCopies {
    /// The last copy into each word of shared memory.
    words: Vec<Option<Copied>>,
    issuers: Vec<Issuer>,
    /// The copies that will have arrived when a phase of an `mbarrier` ends.
    promises: Vec<Promise>,
}

#[derive(Clone, Copy)]
struct Copied {
    site: Site,
    issuer: usize,
    ticket: u32,
}

#[derive(Clone, Default)]
struct Issuer {
    /// What its next copy gets.
    ticket: u32,
    /// For each group that it has not awaited, the first ticket after it.
    groups: VecDeque<u32>,
    /// The tickets below these are known to have arrived: by itself, by its warp and by its block.
    known: [u32; 3],
}

struct Promise {
    barrier: u32,
    parity: u32,
    issuer: usize,
    /// The first ticket that it does not cover.
    end: u32,
}

fn issuer(warp: WarpId, lane: usize) -> usize {
    warp.index * ISSUERS_A_WARP + lane
}

impl Issuer {
    /// Ends a batch of copies, and gives the first ticket after it.
    fn close(&mut self) -> u32 {
        self.ticket += 1;
        self.ticket
    }

    /// Makes what is known at one reach known at all up to another.
    fn tell(&mut self, from: usize, to: usize) {
        let news = self.known[from];
        self.known[..=to]
            .iter_mut()
            .for_each(|known| *known = news.max(*known));
    }
}

impl BlockCopies {
    fn tell(&mut self, warp: WarpId, mask: Mask, from: usize, to: usize) {
        lanes(mask).for_each(|lane| self.issuers[issuer(warp, lane)].tell(from, to));
    }

    /// A fence or a flag may pass on all that the lanes know. Whether it does is for the race check to say.
    fn publish(&mut self, at: Lanes) {
        self.tell(at.warp, Mask::MAX, 1, 2);
        self.tell(at.warp, at.mask, 0, 2);
    }

    fn promise(&mut self, at: Lanes, access: &Access) {
        for lane in lanes(at.mask) {
            let (barrier, parity) = phase_seen(at, access, lane);
            for issuer in [lane, LANES].map(|lane| issuer(at.warp, lane)) {
                let end = self.issuers[issuer].close();
                self.promises.push(Promise {
                    barrier,
                    parity,
                    issuer,
                    end,
                });
            }
        }
    }

    fn poll(&mut self, at: Lanes, access: &Access) {
        let mut seen: Vec<_> = lanes(at.mask)
            .map(|lane| phase_seen(at, access, lane))
            .collect();
        seen.dedup();
        let has_ended =
            |promise: &mut Promise| seen.contains(&(promise.barrier, promise.parity ^ 1));
        for promise in self.promises.extract_if(.., has_ended) {
            let known = &mut self.issuers[promise.issuer].known;
            *known = known.map(|known| known.max(promise.end));
        }
    }
}

/// Which `mbarrier` a lane has accessed, and the parity that it found there.
fn phase_seen(at: Lanes, access: &Access, lane: usize) -> (u32, u32) {
    (
        access.offsets[lane],
        at.registers.rows[access.op.results[0] as usize][lane] & 1,
    )
}

impl<'a> CopyChecker<'a> {
    /// One for a launch, if its kernel makes any such copy.
    pub(crate) fn new(launch: &'a Launch<'a>) -> Option<Self> {
        let copies = launch
            .kernel
            .accesses
            .iter()
            .any(|op| matches!(op.purpose, Purpose::Copy | Purpose::BulkCopy));
        copies.then(|| Self {
            launch,
            findings: Findings::default(),
        })
    }

    fn check_lane(&mut self, block: &mut BlockCopies, at: Lanes, access: &Access, lane: usize) {
        let (me, bytes) = (issuer(at.warp, lane), access.bytes(lane));
        let copier = match access.op.purpose {
            Purpose::Copy if access.op.writes() => Some(me),
            Purpose::BulkCopy if access.op.writes() => Some(issuer(at.warp, LANES)),
            _ => None,
        };
        let new = copier.map(|issuer| Copied {
            site: access.site,
            issuer,
            ticket: block.issuers[issuer].ticket,
        });
        let mut early = None;
        for word in &mut block.words[bytes.start as usize / 4..bytes.end.div_ceil(4) as usize] {
            if let Some(old) = *word {
                let known = block.issuers[old.issuer].known;
                let reach = usize::from(old.issuer != me)
                    + usize::from(old.issuer / ISSUERS_A_WARP != at.warp.index);
                // Copies of one batch may overlap, as they do where indices are clamped.
                let is_sibling = new.is_some_and(|new| new.ticket == old.ticket);
                if old.ticket < known[2] {
                    *word = None;
                } else if old.ticket >= known[reach] && !is_sibling {
                    early = Some((old, old.ticket < known[0]));
                }
            }
            *word = new.or(*word);
        }
        if let Some((copied, was_awaited)) = early {
            self.report(at, access, lane, copied, was_awaited);
        }
    }

    #[cold]
    fn report(
        &mut self,
        at: Lanes,
        access: &Access,
        lane: usize,
        copied: Copied,
        was_awaited: bool,
    ) {
        let (launch, op) = (self.launch, access.op);
        let copy = launch.kernel.access(copied.site).place;
        let likeness = Likeness::new(Kind::Race, [copy, op.place], 1);
        self.findings.add(likeness, at.warp.block.into(), 1, || {
            let (element, verb) = (
                access.element(lane),
                if op.writes() { "overwritten" } else { "read" },
            );
            let message = format!(
                "`{element}` is {verb} while an asynchronous copy into it may still be in flight"
            );
            let label = format!(
                "{} by {}",
                op.noun(),
                launch.shape.describe(at.warp.thread(lane))
            );
            let why = if was_awaited {
                "another thread's copy, which it has awaited, but with no barrier after the wait"
            } else {
                "the copy, which has not been awaited"
            };
            Finding::new(Kind::Race, message, launch.kernel.place(op.place), label)
                .with(launch.kernel.place(copy), why.to_owned())
        });
    }
}

impl Observer for CopyChecker<'_> {
    type Block = BlockCopies;

    fn begin_block(&mut self, block: &mut BlockCopies, _: u32) {
        *block = BlockCopies {
            words: vec![None; self.launch.shared_bytes().div_ceil(4) as usize],
            issuers: vec![Issuer::default(); self.launch.warps() * ISSUERS_A_WARP],
            promises: Vec::new(),
        };
    }

    fn follows_private_memory(&self, _: &BlockCopies) -> bool {
        false
    }

    fn access(&mut self, block: &mut BlockCopies, at: Lanes, access: &Access) {
        match (access.home, access.op.purpose) {
            (Home::Shared(_), Purpose::Completion) => block.promise(at, access),
            (Home::Shared(_), Purpose::Poll) => block.poll(at, access),
            (Home::Shared(_), _) => {
                lanes(at.mask).for_each(|lane| self.check_lane(block, at, access, lane))
            }
            _ => {}
        }
        if access.op.is_strong() && access.op.writes() {
            block.publish(at);
        }
    }

    fn group_copies(&mut self, block: &mut BlockCopies, at: Lanes, kind: &TaskKind) {
        for lane in lanes(at.mask) {
            let issuer = &mut block.issuers[issuer(at.warp, lane)];
            if !matches!(kind, TaskKind::Await(Some(_))) {
                let end = issuer.close();
                issuer.groups.push_back(end);
            }
            if let TaskKind::Await(left) = kind {
                let done = issuer
                    .groups
                    .len()
                    .saturating_sub(left.unwrap_or(0) as usize);
                issuer.known[0] = issuer.groups.drain(..done).fold(issuer.known[0], u32::max);
            }
        }
    }

    fn fence(&mut self, block: &mut BlockCopies, at: Lanes, _: Scope) {
        block.publish(at);
    }

    fn meet(&mut self, block: &mut BlockCopies, meeting: &Meeting) {
        block.tell(meeting.warp, meeting.mask, 0, 1);
    }

    fn converge(&mut self, block: &mut BlockCopies, at: Lanes) {
        block.tell(at.warp, at.mask, 0, 1);
    }

    fn barrier(&mut self, block: &mut BlockCopies, _: u32) {
        block
            .issuers
            .iter_mut()
            .for_each(|issuer| issuer.tell(0, 2));
    }
}
