//! A set of the bytes or words of one memory.

use std::ops::Range;

use super::access::{Access, Pattern, Runs};
use crate::registers::lanes;

/// A bit for each of them. The cost of anything here goes by the part that is used.
#[derive(Default)]
pub(crate) struct Bits {
    /// Empty until a bit is set.
    words: Vec<u64>,
    /// The words outside this are zero.
    used: Range<usize>,
}

impl Bits {
    /// Sets some of `size` bits.
    #[inline]
    pub(crate) fn set(&mut self, bits: Range<u32>, size: u32) {
        self.widen(
            bits.start as usize / 64..bits.end.div_ceil(64) as usize,
            size.div_ceil(64) as usize,
        );
        pieces(bits).for_each(|(index, piece)| self.words[index] |= piece);
    }

    /// Sets the bits of all that an access reaches, in a memory of so many bytes. Each stands for
    /// `1 << shift` of them, which is at most four.
    #[inline]
    pub(crate) fn set_reached(&mut self, access: &Access, shift: u32, bytes: u32) {
        let size = bytes.div_ceil(1 << shift);
        let bits = |bytes: Range<u32>| bytes.start >> shift..bytes.end.div_ceil(1 << shift);
        if (access.spread.pattern, access.spread.runs) != (Pattern::Scattered, Runs::None) {
            return access.each_range(|bytes| self.set(bits(bytes), size));
        }
        let all = bits(access.extent());
        self.widen(
            all.start as usize / 64..all.end.div_ceil(64) as usize,
            size.div_ceil(64) as usize,
        );
        // A lane's bits lie in one word, as it is aligned, and mostly in that of the lane before.
        let ones = u64::MAX >> (64 - access.op.size.div_ceil(1 << shift));
        let (mut index, mut gathered) = (all.start / 64, 0);
        for first in lanes(access.spread.mask).map(|lane| access.offsets[lane] >> shift) {
            if first / 64 != index {
                self.words[index as usize] |= std::mem::take(&mut gathered);
                index = first / 64;
            }
            gathered |= ones << (first % 64);
        }
        self.words[index as usize] |= gathered;
    }

    #[inline]
    fn widen(&mut self, words: Range<usize>, length: usize) {
        if self.words.is_empty() {
            self.words = vec![0; length];
        }
        self.used = hull(&self.used, words);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.used.is_empty()
    }

    #[inline]
    pub(crate) fn has_any(&self, bits: Range<u32>) -> bool {
        !self.is_empty() && pieces(bits).any(|(index, piece)| self.words[index] & piece != 0)
    }

    pub(crate) fn meets(&self, other: &Self) -> bool {
        let mut common = self.used.start.max(other.used.start)..self.used.end.min(other.used.end);
        common.any(|index| self.words[index] & other.words[index] != 0)
    }

    pub(crate) fn add(&mut self, other: &Self) {
        if !other.is_empty() {
            self.widen(other.used.clone(), other.words.len());
            for index in other.used.clone() {
                self.words[index] |= other.words[index];
            }
        }
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        if !self.is_empty() {
            self.words[std::mem::take(&mut self.used)].fill(0);
        }
    }

    /// The runs of bits that are set, rising and apart.
    pub(crate) fn runs(&self) -> Vec<Range<u32>> {
        let mut runs: Vec<Range<u32>> = Vec::new();
        for index in self.used.clone() {
            let mut word = self.words[index];
            while word != 0 {
                let skipped = word.trailing_zeros();
                let length = (word >> skipped).trailing_ones();
                let start = 64 * index as u32 + skipped;
                match runs.last_mut() {
                    Some(last) if last.end == start => last.end += length,
                    _ => runs.push(start..start + length),
                }
                word &= u64::MAX.unbounded_shl(skipped + length);
            }
        }
        runs
    }
}

/// The least range that holds both, of which the first may be empty.
#[inline]
pub(super) fn hull<T: Ord + Copy>(old: &Range<T>, new: Range<T>) -> Range<T> {
    if old.is_empty() {
        new
    } else {
        old.start.min(new.start)..old.end.max(new.end)
    }
}

/// The words that hold a range of bits, each with its share of them.
#[inline]
fn pieces(Range { mut start, end }: Range<u32>) -> impl Iterator<Item = (usize, u64)> {
    std::iter::from_fn(move || {
        let count = (start < end).then(|| (end - start).min(64 - start % 64))?;
        let piece = (
            start as usize / 64,
            u64::MAX >> (64 - count) << (start % 64),
        );
        start += count;
        Some(piece)
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(256) })]

        #[test]
        fn behaves_as_a_set(
            ranges in prop::collection::vec((0..2_usize, 0..500_u32, 1..140_u32), 0..8),
            asked in 0..600_u32,
        ) {
            let (mut sets, mut models) = ([Bits::default(), Bits::default()], [BTreeSet::new(), BTreeSet::new()]);
            for (which, start, length) in ranges {
                sets[which].set(start..start + length, 640);
                models[which].extend(start..start + length);
            }
            let [mut one, other] = sets;
            prop_assert_eq!(one.meets(&other), !models[0].is_disjoint(&models[1]));
            prop_assert_eq!(one.has_any(asked..asked + 40), models[0].range(asked..asked + 40).count() > 0);

            one.add(&other);
            let runs = one.runs();
            prop_assert!(runs.windows(2).all(|pair| pair[0].end < pair[1].start));
            prop_assert!(runs.into_iter().flatten().eq(models[0].union(&models[1]).copied()));
            one.clear();
            one.set(639..640, 640);
            prop_assert!(!one.has_any(0..639));
        }
    }
}
