//! The work that the host has not waited for, with the memory that each piece uses.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::Clock;
use crate::{Site, Stream};

/// A stream's older work is forgotten, so that a long run takes bounded time and memory.
const MAX_PIECES_A_STREAM: usize = 256;
/// A piece takes the place of its twin among this many before it, as a loop's turns do.
const LOOP_LENGTH: usize = 8;

#[derive(Default)]
pub(crate) struct History(BTreeMap<usize, VecDeque<(u64, Work)>>);

/// A launch, a copy or a fill; or an access by the host.
#[derive(PartialEq)]
pub(crate) struct Work {
    /// What to call it in a message.
    pub(crate) noun: String,
    pub(crate) site: Site,
    pub(crate) uses: Vec<Use>,
    /// Whether it used flags in memory, by which it may have ordered itself with another kernel.
    pub(crate) signals: bool,
    /// Whether the host can see such a flag.
    pub(crate) signals_host: bool,
}

/// One way in which a piece of work uses one array.
#[derive(PartialEq)]
pub(crate) struct Use {
    pub(crate) mode: Mode,
    /// Addresses, rising and apart.
    pub(crate) ranges: Vec<Range<u64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Read,
    Write,
    /// Writes that left every value as it was.
    Rewrite,
    Atomic,
}

/// Two uses of one byte that nothing orders.
pub(crate) struct Conflict<'a> {
    pub(crate) address: u64,
    pub(crate) mode: Mode,
    pub(crate) earlier: &'a Work,
    pub(crate) earlier_mode: Mode,
    pub(crate) earlier_stream: Stream,
}

impl History {
    pub(crate) fn add(&mut self, stream: Stream, tick: u64, work: Work) {
        let pieces = self.0.entry(stream.0).or_default();
        let twin = pieces
            .iter()
            .rev()
            .take(LOOP_LENGTH)
            .position(|(_, it)| *it == work);
        match twin {
            Some(back) => _ = pieces.remove(pieces.len() - 1 - back),
            None if pieces.len() == MAX_PIECES_A_STREAM => _ = pieces.pop_front(),
            None => {}
        }
        pieces.push_back((tick, work));
    }

    /// Drops the work that the host has waited for.
    pub(crate) fn forget(&mut self, seen: &Clock) {
        self.0.retain(|&index, pieces| {
            pieces.retain(|(tick, _)| *tick > seen.get(Stream(index)));
            !pieces.is_empty()
        });
    }

    /// The worst conflict of `work` with what does not come before `clock`. With no clock it is the
    /// host's own.
    pub(crate) fn conflict(&self, clock: Option<&Clock>, work: &Work) -> Option<Conflict<'_>> {
        let mut conflicts = Vec::new();
        for (&index, pieces) in &self.0 {
            let known = clock.map_or(0, |clock| clock.get(Stream(index)));
            for (_, earlier) in pieces.iter().rev().take_while(|(tick, _)| *tick > known) {
                let may_be_ordered = if clock.is_some() {
                    earlier.signals && work.signals
                } else {
                    earlier.signals_host
                };
                let pairs = earlier
                    .uses
                    .iter()
                    .flat_map(|theirs| work.uses.iter().map(move |ours| (theirs, ours)));
                let clashes = pairs.filter(|(theirs, ours)| {
                    !may_be_ordered && theirs.mode.clashes_with(ours.mode)
                });
                conflicts.extend(clashes.filter_map(|(theirs, ours)| {
                    Some(Conflict {
                        address: first_in_both(&theirs.ranges, &ours.ranges)?,
                        mode: ours.mode,
                        earlier,
                        earlier_mode: theirs.mode,
                        earlier_stream: Stream(index),
                    })
                }));
            }
        }
        conflicts.into_iter().min_by_key(Conflict::is_harmless)
    }

    /// The uses that the host must keep clear of.
    pub(crate) fn pending(&self) -> impl Iterator<Item = &Use> {
        let pieces = self.0.values().flatten().map(|(_, work)| work);
        pieces
            .filter(|work| !work.signals_host)
            .flat_map(|work| &work.uses)
    }
}

impl Mode {
    fn clashes_with(self, other: Self) -> bool {
        self != other || matches!(self, Self::Write | Self::Rewrite)
    }
}

impl Conflict<'_> {
    /// Whether either order gives the same result, since the later one writes what is there.
    pub(crate) fn is_harmless(&self) -> bool {
        self.mode == Mode::Rewrite
    }
}

fn first_in_both(one: &[Range<u64>], other: &[Range<u64>]) -> Option<u64> {
    let (few, many) = if one.len() < other.len() {
        (one, other)
    } else {
        (other, one)
    };
    few.iter().find_map(|range| {
        let next = many.get(many.partition_point(|it| it.end <= range.start))?;
        (next.start < range.end).then(|| next.start.max(range.start))
    })
}
