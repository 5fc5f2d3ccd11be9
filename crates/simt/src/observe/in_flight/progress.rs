//! Which of a block's asynchronous copies are over, and who knows it.
//!
//! Each copy gets a *ticket* from its issuer, and tickets rise. So what is known of an issuer is one
//! number for each set of threads that may know it.

use std::collections::VecDeque;

use ptx::Grouping;

use crate::registers::{LANES, Mask, lanes};

/// Each lane issues its own copies. The bulk ones into shared memory, and out of it, are the warp's.
pub(super) const BULK_IN: usize = LANES;
pub(super) const BULK_OUT: usize = LANES + 1;
const ISSUERS_A_WARP: usize = LANES + 2;

/// How far news has spread from an issuer.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    Thread,
    Warp,
    Block,
}

/// One copy.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    issuer: usize,
    pub(super) number: u32,
}

/// An `mbarrier`, by its offset, and the parity of its phase.
pub(super) type Phase = (u32, u32);

#[derive(Default)]
pub(super) struct Progress {
    issuers: Vec<Issuer>,
    promises: Vec<Promise>,
}

#[derive(Clone, Default)]
struct Issuer {
    /// What its next copy gets.
    next: u32,
    /// For each group that it has not awaited, the first ticket after it.
    groups: VecDeque<u32>,
    /// For each [`Reach`], the tickets below this are known to be over.
    known: [u32; 3],
    /// So are those below this, to the `witnesses`: a bit for each warp that has seen an `mbarrier` say so.
    announced: u32,
    witnesses: u32,
}

/// Copies that will be over when a phase ends.
struct Promise {
    phase: Phase,
    /// The first that it does not cover.
    end: Ticket,
    is_kept: bool,
}

impl Issuer {
    /// Ends a batch of copies, and gives the first ticket after it.
    fn close(&mut self) -> u32 {
        self.next += 1;
        self.next
    }

    fn learn(&mut self, end: u32, reach: Reach) {
        self.known[..=reach as usize]
            .iter_mut()
            .for_each(|known| *known = end.max(*known));
    }
}

impl Progress {
    pub(super) fn new(warps: usize) -> Self {
        Self {
            issuers: vec![Issuer::default(); warps * ISSUERS_A_WARP],
            promises: Vec::new(),
        }
    }

    /// The ticket of a copy by a lane, or by [`BULK_IN`] or [`BULK_OUT`].
    pub(super) fn ticket(&self, warp: usize, lane: usize) -> Ticket {
        let issuer = warp * ISSUERS_A_WARP + lane;
        Ticket {
            issuer,
            number: self.issuers[issuer].next,
        }
    }

    /// Whether news that the copy is over has got this far.
    pub(super) fn has_reached(&self, ticket: Ticket, reach: Reach) -> bool {
        ticket.number < self.issuers[ticket.issuer].known[reach as usize]
    }

    /// Whether it has got to this lane.
    pub(super) fn is_known_to(&self, ticket: Ticket, warp: usize, lane: usize) -> bool {
        let issuer = &self.issuers[ticket.issuer];
        let reach = match ticket.issuer.wrapping_sub(warp * ISSUERS_A_WARP) {
            own if own == lane => Reach::Thread,
            ..ISSUERS_A_WARP => Reach::Warp,
            _ => Reach::Block,
        };
        self.has_reached(ticket, reach)
            || ticket.number < issuer.announced && issuer.witnesses >> warp & 1 != 0
    }

    /// Whether some thread knows it.
    pub(super) fn was_awaited(&self, ticket: Ticket) -> bool {
        self.has_reached(ticket, Reach::Thread)
            || ticket.number < self.issuers[ticket.issuer].announced
    }

    pub(super) fn group(&mut self, warp: usize, mask: Mask, grouping: Grouping) {
        let of_warp = &mut self.issuers[warp * ISSUERS_A_WARP..];
        let (mask, first, reach) = if grouping.is_bulk {
            (1, BULK_OUT, Reach::Warp)
        } else {
            (mask, 0, Reach::Thread)
        };
        for lane in lanes(mask) {
            let issuer = &mut of_warp[first + lane];
            if grouping.commits {
                let end = issuer.close();
                issuer.groups.push_back(end);
            }
            let done = grouping
                .leaves
                .map_or(0, |left| issuer.groups.len().saturating_sub(left as usize));
            let end = issuer.groups.drain(..done).max();
            issuer.learn(end.unwrap_or(0), reach);
        }
    }

    /// Ties a lane's copies so far, and its warp's bulk ones, to the end of a phase.
    pub(super) fn promise(&mut self, warp: usize, lane: usize, phase: Phase) {
        for lane in [lane, BULK_IN] {
            let issuer = warp * ISSUERS_A_WARP + lane;
            let end = Ticket {
                issuer,
                number: self.issuers[issuer].close(),
            };
            self.promises.push(Promise {
                phase,
                end,
                is_kept: false,
            });
        }
    }

    /// A warp has found an `mbarrier` in this phase.
    pub(super) fn witness(&mut self, warp: usize, (barrier, parity): Phase) {
        self.promises.retain_mut(
            |Promise {
                 phase,
                 end,
                 is_kept,
             }| {
                let issuer = &mut self.issuers[end.issuer];
                *is_kept |= *phase == (barrier, parity ^ 1);
                if *is_kept && phase.0 == barrier {
                    if end.number > issuer.announced {
                        issuer.learn(issuer.announced, Reach::Block);
                        (issuer.announced, issuer.witnesses) = (end.number, 0);
                    }
                    issuer.witnesses |= 1 << warp;
                }
                end.number > issuer.known[Reach::Block as usize]
            },
        );
    }

    /// Lanes of a warp have met.
    pub(super) fn meet(&mut self, warp: usize, mask: Mask) {
        for lane in lanes(mask) {
            let issuer = &mut self.issuers[warp * ISSUERS_A_WARP + lane];
            issuer.learn(issuer.known[Reach::Thread as usize], Reach::Warp);
        }
    }

    /// Makes all that some lanes know known to the block.
    pub(super) fn publish(&mut self, warp: usize, mask: Mask) {
        self.meet(warp, mask);
        for issuer in &mut self.issuers[warp * ISSUERS_A_WARP..][..ISSUERS_A_WARP] {
            issuer.learn(issuer.known[Reach::Warp as usize], Reach::Block);
        }
        for Promise { end, .. } in self.promises.iter().filter(|promise| promise.is_kept) {
            let issuer = &mut self.issuers[end.issuer];
            if issuer.witnesses >> warp & 1 != 0 {
                issuer.learn(issuer.announced, Reach::Block);
            }
        }
    }

    /// Makes all that any thread knows known to the block.
    pub(super) fn pool(&mut self) {
        for issuer in &mut self.issuers {
            issuer.learn(
                issuer.known[Reach::Thread as usize].max(issuer.announced),
                Reach::Block,
            );
        }
    }
}
