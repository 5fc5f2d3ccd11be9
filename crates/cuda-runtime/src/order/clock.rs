//! Vector clocks over streams.

use std::collections::BTreeMap;

use crate::Stream;

/// How many pieces of each stream's work come before some point. A stream that is left out has
/// none, but for what the host has already waited for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clock(BTreeMap<usize, u64>);

/// The place of one piece of work.
#[derive(Clone, Debug)]
pub(crate) struct Stamp {
    pub(crate) stream: Stream,
    /// Its number within its stream, from 1.
    pub(crate) tick: u64,
    /// The piece itself, and all that comes before it.
    pub(crate) clock: Clock,
}

impl Clock {
    pub(super) fn get(&self, Stream(index): Stream) -> u64 {
        self.0.get(&index).copied().unwrap_or(0)
    }

    pub(super) fn advance(&mut self, Stream(index): Stream, tick: u64) {
        let known = self.0.entry(index).or_default();
        *known = tick.max(*known);
    }

    pub(super) fn join(&mut self, other: &Self) {
        other
            .ticks()
            .for_each(|(stream, tick)| self.advance(stream, tick));
    }

    /// Leaves out what `other` holds, and tells whether anything is left.
    pub(super) fn keep_beyond(&mut self, other: &Self) -> bool {
        self.0
            .retain(|&index, tick| *tick > other.get(Stream(index)));
        !self.0.is_empty()
    }

    pub(super) fn ticks(&self) -> impl Iterator<Item = (Stream, u64)> {
        self.0.iter().map(|(&index, &tick)| (Stream(index), tick))
    }
}
