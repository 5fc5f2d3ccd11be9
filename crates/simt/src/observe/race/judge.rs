//! Judges two accesses that are not plainly ordered: whether they race, and how badly.

use std::hash::{DefaultHasher, Hash, Hasher};

use diagnostic::{Kind, Severity};

use super::clock::BlockClock;
use super::handoff::Handoffs;
use super::idiom::{Idiom, Pair};
use super::inquiry::{Doubts, Inquiry};
use super::shadow::Stamp;
use super::verdict::Race;
use crate::exec::Launch;
use crate::finding::{Findings, Likeness};
use crate::kernel::PlaceId;
use crate::observe::{Access, Lanes};

/// The judge of one instruction's accesses.
pub(super) struct Judge<'a> {
    pub(super) launch: &'a Launch<'a>,
    pub(super) clock: &'a BlockClock,
    pub(super) handoffs: &'a mut Handoffs,
    pub(super) inquiry: &'a Inquiry,
    pub(super) doubts: &'a mut Doubts,
    pub(super) findings: &'a mut Findings<PlaceId>,
    pub(super) at: Lanes<'a>,
    pub(super) access: &'a Access<'a>,
    /// The lanes that have been reported against each place, so that a wide access counts once.
    pub(super) reported: Vec<(PlaceId, usize)>,
}

impl Judge<'_> {
    /// Whether a meeting of lanes or a handoff orders the two.
    pub(super) fn is_ordered(&mut self, earlier: Stamp, later: Stamp) -> bool {
        let warp = &self.clock.warps[self.at.warp.index];
        warp.synced.separate(earlier, later)
            || self
                .handoffs
                .orders(earlier, self.at.warp.block, warp.learned.acquired)
    }

    /// `word` is the index of the word that both reach.
    #[cold]
    pub(super) fn investigate(&mut self, earlier: Stamp, later: Stamp, word: u32) {
        let (block, warp) = (self.at.warp.block, &self.clock.warps[self.at.warp.index]);
        let pair = Pair {
            ops: [self.launch.kernel.access(earlier.site()), self.access.op],
            same_block: earlier.owner == later.owner,
            same_warp: earlier.shares_warp_with(later),
        };
        let [first, second] = pair.ops;
        let is_flag = first.is_strong() && first.writes() && first.atomic().is_none();
        if pair.is_right() {
            if is_flag && !second.results.is_empty() && !pair.in_library() {
                self.handoffs.observe(earlier, block);
            }
            return;
        }
        if is_flag && self.handoffs.has_observed(earlier, block)
            || self.is_ordered(earlier, later)
                && !self.handoffs.locks.was_unfenced(earlier, self.at.warp)
        {
            return;
        }

        // Thrust compacts in place with no fence: a tile writes only after it has looked back over
        // those before it, and they had used what they read before they said how much they keep.
        let follows_a_read = !first.writes() && earlier.thread(block).block < block;
        if follows_a_read && pair.in_library() && self.handoffs.looks_back {
            return;
        }

        let is_handed_over = self.handoffs.orders(earlier, block, warp.learned.seen);
        let idiom = if warp.met.separate(earlier, later) {
            Some(Idiom::Shuffle)
        } else if is_handed_over
            && (pair.same_block || self.handoffs.has_released_since(earlier, block))
        {
            Some(Idiom::Unfenced)
        } else {
            pair.idiom()
                .or_else(|| self.inquire(pair, [earlier, later], word))
        };
        // A library's idioms are for its makers to answer for.
        if idiom.is_none() || !pair.in_library() {
            self.report(&Race {
                access: self.access,
                block,
                stamps: [earlier, later],
                pair,
                idiom,
                is_handed_over,
            });
        }
    }

    /// The idiom that the inquiry has borne out. While that is open, it is told of the doubt.
    fn inquire(&mut self, pair: Pair, stamps: [Stamp; 2], word: u32) -> Option<Idiom> {
        let idiom = pair.possible_idiom();
        if let Inquiry::Closed { is_harmless } = *self.inquiry {
            return idiom.filter(|_| is_harmless);
        }
        let [load, write] = if pair.ops[0].writes() {
            [stamps[1], stamps[0]]
        } else {
            stamps
        };
        match idiom {
            Some(Idiom::OneValue) => self.doubts.add_store(write.site()),
            Some(_) => self
                .doubts
                .add_read(load.site(), load.thread(self.at.warp.block), word),
            None => self.doubts.is_guilty = true,
        }
        None
    }

    fn report(&mut self, race: &Race) {
        let places = race.pair.ops.map(|op| op.place);
        let key = (places[0], race.stamps[1].lane());
        if self.reported.contains(&key) {
            return;
        }
        self.reported.push(key);
        let likeness = match race.idiom {
            None => Likeness::new(Kind::Race, places, 0),
            // One warning stands for all the lines on which an idiom is used with one variable.
            Some(idiom) => {
                let mut subject = DefaultHasher::new();
                (
                    idiom as u8,
                    &self.launch.kernel.name,
                    &self.access.home.name().text,
                )
                    .hash(&mut subject);
                Likeness::new(Kind::Race, [0; 2], subject.finish()).with_severity(Severity::Warning)
            }
        };
        self.findings.add(likeness, race.block.into(), 1, || {
            race.describe(self.launch)
        });
    }
}
