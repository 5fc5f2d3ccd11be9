//! Finds shared memory that is used while an asynchronous copy may still be at work on it, or that a
//! copy may read too soon.
//!
//! A word is safe for a thread that knows of a wait for its copy: its own wait, or another's
//! before a barrier that both passed.

mod progress;
mod unfenced;

use diagnostic::{Kind, Severity};
use progress::{BULK_IN, BULK_OUT, Phase, Progress, Reach, Ticket};
use ptx::{Grouping, Scope};
use unfenced::Unfenced;

use super::{Access, Home, Lanes, Meeting, Observer};
use crate::Finding;
use crate::exec::Launch;
use crate::finding::{Findings, Likeness};
use crate::kernel::{MemoryOp, PlaceId, Purpose, SegmentId, Site};
use crate::registers::lanes;

pub(crate) struct CopyChecker<'a> {
    launch: &'a Launch<'a>,
    has_bulk_copies: bool,
    pub(crate) findings: Findings<PlaceId>,
}

#[derive(Default)]
pub(crate) struct BlockCopies {
    /// The last copy to or from each word of shared memory, unless all know it to be over.
    words: Vec<Option<Copied>>,
    progress: Progress,
    unfenced: Unfenced,
}

#[derive(Clone, Copy)]
struct Copied {
    site: Site,
    writes: bool,
    ticket: Ticket,
}

/// The phase in which a lane found an `mbarrier`.
fn phase_seen(at: Lanes, access: &Access, lane: usize) -> Phase {
    (
        access.offsets[lane],
        at.registers.rows[access.op.results[0] as usize][lane] & 1,
    )
}

impl<'a> CopyChecker<'a> {
    /// One for a launch, if its kernel makes any such copy.
    pub(crate) fn new(launch: &'a Launch<'a>) -> Option<Self> {
        let has = |purpose| {
            launch
                .kernel
                .accesses
                .iter()
                .any(|op| op.purpose == purpose)
        };
        let has_bulk_copies = has(Purpose::BulkCopy);
        (has_bulk_copies || has(Purpose::Copy)).then(|| Self {
            launch,
            has_bulk_copies,
            findings: Findings::default(),
        })
    }

    fn check_lane(&mut self, block: &mut BlockCopies, at: Lanes, access: &Access, lane: usize) {
        let (warp, bytes, writes) = (at.warp.index, access.bytes(lane), access.op.writes());
        let issuer = match (access.op.purpose, writes) {
            (Purpose::Copy, true) => Some(lane),
            (Purpose::BulkCopy, true) => Some(BULK_IN),
            (Purpose::BulkCopy, false) => Some(BULK_OUT),
            _ => None,
        };
        let words = bytes.start as usize / 4..bytes.end.div_ceil(4) as usize;
        if writes {
            let store = issuer.is_none().then_some(access.site);
            block.unfenced.write(words.clone(), store);
        } else if issuer.is_some()
            && let Some(store) = block.unfenced.find(words.clone())
        {
            self.report_unfenced(at, access, lane, store);
        }
        let progress = &block.progress;
        let new = issuer.map(|issuer| Copied {
            site: access.site,
            writes,
            ticket: progress.ticket(warp, issuer),
        });
        let mut early = None;
        for word in &mut block.words[words] {
            word.take_if(|old| progress.has_reached(old.ticket, Reach::Block));
            if let Some(old) = word.filter(|old| old.writes || writes) {
                // Copies of one batch may overlap, as they do where indices are clamped.
                let is_sibling = new.is_some_and(|new| {
                    (new.writes, new.ticket.number) == (old.writes, old.ticket.number)
                });
                if !is_sibling && !progress.is_known_to(old.ticket, warp, lane) {
                    early = Some(old);
                }
            }
            *word = new.or(*word);
        }
        if let Some(copied) = early {
            self.report(
                at,
                access,
                lane,
                copied,
                progress.was_awaited(copied.ticket),
            );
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
            let (element, verb) = (access.element(lane), if op.writes() { "overwritten" } else { "read" });
            let direction = if copied.writes { "into" } else { "out of" };
            let message = format!("`{element}` is {verb} while an asynchronous copy {direction} it may still be in flight");
            let label = format!("{} by {}", op.noun(), launch.shape.describe(at.warp.thread(lane)));
            let why = if was_awaited {
                "the copy, which only another thread has awaited, with no barrier after the wait"
            } else {
                "the copy, which has not been awaited"
            };
            Finding::new(Kind::Race, message, launch.kernel.place(op.place), label)
                .by(at.warp.thread(lane))
                .with(launch.kernel.place(copy), why.to_owned())
        });
    }

    #[cold]
    fn report_unfenced(&mut self, at: Lanes, access: &Access, lane: usize, store: Site) {
        let (kernel, copy) = (self.launch.kernel, access.op.place);
        let store = kernel.access(store).place;
        let likeness = Likeness::new(Kind::Race, [store, copy], 2).with_severity(Severity::Warning);
        self.findings.add(likeness, at.warp.block.into(), 1, || {
            let element = access.element(lane);
            let message = format!("a bulk copy may read an old value of `{element}`, as no proxy fence follows the store");
            Finding::new(Kind::Race, message, kernel.place(copy), "copied here".to_owned())
                .with(kernel.place(store), "stored here".to_owned())
                .with_help("a barrier orders threads, and not the copy engine: have each thread run `fence.proxy.async` after its stores, before the barrier")
        });
    }
}

/// A fence or a flag is taken to pass on all that its lanes know. Whether it does is for the race check to say.
impl Observer for CopyChecker<'_> {
    type Block = BlockCopies;

    fn begin_block(&mut self, block: &mut BlockCopies, _: u32) {
        let words = self.launch.shared_bytes().div_ceil(4) as usize;
        *block = BlockCopies {
            words: vec![None; words],
            unfenced: Unfenced::new(if self.has_bulk_copies { words } else { 0 }),
            progress: Progress::new(self.launch.warps()),
        };
    }

    fn needs_only_one(&self, _: &MemoryOp, home: Home) -> bool {
        !matches!(home, Home::Shared(_))
    }

    fn follows_private_memory(&self, _: &BlockCopies) -> bool {
        false
    }

    fn access(&mut self, block: &mut BlockCopies, &at: &Lanes, access: &Access) {
        let (warp, mut last_seen) = (at.warp.index, None);
        for lane in lanes(at.mask).filter(|_| matches!(access.home, Home::Shared(_))) {
            match access.op.purpose {
                Purpose::Completion => {
                    block
                        .progress
                        .promise(warp, lane, phase_seen(at, access, lane))
                }
                Purpose::Poll => {
                    let seen = phase_seen(at, access, lane);
                    if last_seen.replace(seen) != Some(seen) {
                        block.progress.witness(warp, seen);
                    }
                }
                _ => self.check_lane(block, at, access, lane),
            }
        }
        if access.op.is_strong() && access.op.writes() {
            block.progress.publish(warp, at.mask);
        }
    }

    fn group_copies(&mut self, block: &mut BlockCopies, at: Lanes, grouping: Grouping) {
        block.progress.group(at.warp.index, at.mask, grouping);
    }

    fn fence(&mut self, block: &mut BlockCopies, at: Lanes, _: Scope) {
        block.progress.publish(at.warp.index, at.mask);
    }

    fn fence_proxy(&mut self, block: &mut BlockCopies) {
        block.unfenced.fence();
    }

    fn meet(&mut self, block: &mut BlockCopies, meeting: &Meeting) {
        block.progress.meet(meeting.warp.index, meeting.mask);
    }

    fn converge(&mut self, block: &mut BlockCopies, at: Lanes) {
        block.progress.meet(at.warp.index, at.mask);
    }

    fn barrier(&mut self, block: &mut BlockCopies, _: Option<SegmentId>) {
        block.progress.pool();
    }
}
