//! Stamps each piece of work with what must be done before it starts.

use std::collections::BTreeMap;

use super::{Clock, Stamp};
use crate::Stream;

/// The default stream. It waits for every blocking stream, and they wait for it.
pub(crate) const LEGACY: Stream = Stream(0);

pub(crate) struct Streams {
    /// For each stream, whether it is blocking, and how much work it has been given.
    all: Vec<(bool, u64)>,
    /// What comes before a stream's next piece, for each that the host has yet to catch up with.
    busy: BTreeMap<usize, Clock>,
    /// What the host has waited for. Its threads share this, so one that waits does so for all.
    seen: Clock,
}

impl Default for Streams {
    fn default() -> Self {
        Self {
            all: vec![(true, 0)],
            busy: BTreeMap::new(),
            seen: Clock::default(),
        }
    }
}

impl Streams {
    pub(crate) fn add(&mut self, is_blocking: bool) -> Stream {
        self.all.push((is_blocking, 0));
        Stream(self.all.len() - 1)
    }

    /// Whether there is any stream but the default one.
    pub(crate) fn are_several(&self) -> bool {
        self.all.len() > 1
    }

    pub(crate) fn is_blocking(&self, stream: Stream) -> bool {
        self.all[stream.0].0
    }

    /// Puts one more piece of work on `stream`.
    pub(crate) fn stamp(&mut self, stream: Stream) -> Stamp {
        let mut clock = self.ahead_of(stream);
        self.all[stream.0].1 += 1;
        let tick = self.all[stream.0].1;
        clock.advance(stream, tick);
        self.busy.insert(stream.0, clock.clone());
        Stamp {
            stream,
            tick,
            clock,
        }
    }

    /// All that the next piece of work on `stream` would wait for.
    pub(crate) fn ahead_of(&self, stream: Stream) -> Clock {
        let mut clock = Clock::default();
        for (&index, theirs) in &self.busy {
            let other = Stream(index);
            let is_tied = [stream, other].contains(&LEGACY)
                && self.is_blocking(stream)
                && self.is_blocking(other);
            if other == stream || is_tied {
                clock.join(theirs);
            }
        }
        clock
    }

    /// All the work so far.
    pub(crate) fn everything(&self) -> Clock {
        let mut clock = Clock::default();
        self.busy.values().for_each(|theirs| clock.join(theirs));
        clock
    }

    /// Makes the later work of `stream` wait for `clock`.
    pub(crate) fn hold(&mut self, stream: Stream, clock: &Clock) {
        self.busy.entry(stream.0).or_default().join(clock);
    }

    /// Notes that the host has waited for `clock`, which so comes before all later work.
    pub(crate) fn see(&mut self, clock: &Clock) {
        self.seen.join(clock);
        self.busy.retain(|_, theirs| theirs.keep_beyond(&self.seen));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(256) })]

        /// Streams 0 and 1 are blocking. The model keeps, for each piece, the set of those before it.
        #[test]
        fn the_clocks_agree_with_sets_of_predecessors(
            steps in prop::collection::vec((0..4_u8, 0..4_usize, any::<prop::sample::Index>()), 0..40),
        ) {
            let mut streams = Streams::default();
            [true, false, false].into_iter().for_each(|is_blocking| _ = streams.add(is_blocking));
            let (mut pieces, mut ahead, mut seen) = (Vec::<(Stamp, u64)>::new(), [0_u64; 4], 0);
            for (action, stream, earlier) in steps {
                if action < 2 || pieces.is_empty() {
                    let tied = if stream < 2 { ahead[0] | ahead[1] } else { 0 };
                    ahead[stream] |= tied | seen | 1 << pieces.len();
                    let stamp = streams.stamp(Stream(stream));
                    for (index, (other, _)) in pieces.iter().enumerate() {
                        let known = stamp.clock.get(other.stream).max(streams.seen.get(other.stream));
                        prop_assert_eq!(other.tick <= known, ahead[stream] >> index & 1 == 1);
                    }
                    pieces.push((stamp, ahead[stream]));
                } else if action == 2 {
                    let (stamp, before) = earlier.get(&pieces);
                    streams.hold(Stream(stream), &stamp.clock);
                    ahead[stream] |= before;
                } else {
                    let (stamp, before) = earlier.get(&pieces);
                    streams.see(&stamp.clock);
                    seen |= before;
                }
            }
        }
    }
}
