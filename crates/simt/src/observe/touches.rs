//! Notes which bytes of device memory a launch uses, so that it can be held against other streams
//! and against the host.

use std::collections::BTreeMap;
use std::ops::Range;

use ptx::Scope;

use super::{Access, Home, Lanes, Observer};
use crate::memory::PerBuffer;

/// What one launch did to one buffer. The ranges are of bytes within it, rising and apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Touched {
    /// The address of the buffer.
    pub buffer: u64,
    /// What it loaded.
    pub read: Vec<Range<u32>>,
    /// What it stored.
    pub written: Vec<Range<u32>>,
    /// What it used atomics on.
    pub updated: Vec<Range<u32>>,
    /// Whether any of that changed a value.
    pub is_changed: bool,
    /// Whether it used the buffer as a flag: through `volatile`, an ordered load or store, or an
    /// atomic whose scope takes in the host.
    pub is_signalled: bool,
}

/// What one core's blocks have touched.
#[derive(Default)]
pub(crate) struct Touches(PerBuffer<Marks>);

#[derive(Default)]
struct Marks {
    buffer: u64,
    read: Bits,
    written: Bits,
    updated: Bits,
    is_changed: bool,
    is_signalled: bool,
}

impl Observer for Touches {
    type Block = ();

    fn follows_private_memory(&self, (): &()) -> bool {
        false
    }

    fn access(&mut self, (): &mut (), lanes: Lanes, access: &Access) {
        let Home::Global(region, buffer) = access.home else {
            return;
        };
        let (op, marks) = (access.op, self.0.entry(region, Marks::default));
        marks.buffer = buffer.address;
        marks.is_changed |= access.changed != 0;
        marks.is_signalled |=
            op.is_strong() && (op.atomic().is_none() || op.scope == Scope::System);
        let bits = match (op.atomic(), op.writes()) {
            (Some(_), _) => &mut marks.updated,
            (None, true) => &mut marks.written,
            (None, false) => &mut marks.read,
        };
        access.each_range(lanes.mask, |bytes| bits.set(bytes, buffer.size));
    }
}

/// Joins what the cores have seen.
pub(crate) fn gather(cores: &[Touches]) -> Vec<Touched> {
    let mut by_buffer: BTreeMap<u64, Vec<&Marks>> = BTreeMap::new();
    for (_, marks) in cores.iter().flat_map(|core| core.0.iter()) {
        by_buffer.entry(marks.buffer).or_default().push(marks);
    }
    let join = |(buffer, marks): (u64, Vec<&Marks>)| Touched {
        buffer,
        read: runs(marks.iter().map(|it| &it.read)),
        written: runs(marks.iter().map(|it| &it.written)),
        updated: runs(marks.iter().map(|it| &it.updated)),
        is_changed: marks.iter().any(|it| it.is_changed),
        is_signalled: marks.iter().any(|it| it.is_signalled),
    };
    by_buffer.into_iter().map(join).collect()
}

/// A bit for each byte of a buffer.
#[derive(Default)]
struct Bits {
    /// Empty until a bit is set.
    words: Vec<u64>,
    /// The words outside this are zero, and their pages have never been touched.
    used: Range<usize>,
}

impl Bits {
    fn set(&mut self, bytes: Range<u32>, size: u32) {
        let (first, end) = (bytes.start as usize / 64, bytes.end.div_ceil(64) as usize);
        if self.words.is_empty() {
            (self.words, self.used) = (vec![0; size.div_ceil(64) as usize], first..end);
        }
        self.used = self.used.start.min(first)..self.used.end.max(end);
        set_bits(&mut self.words, bytes);
    }
}

/// Sets a range of bits, counting from the lowest of the first word.
pub(super) fn set_bits(words: &mut [u64], Range { mut start, end }: Range<u32>) {
    while start < end {
        let count = (end - start).min(64 - start % 64);
        words[start as usize / 64] |= u64::MAX >> (64 - count) << (start % 64);
        start += count;
    }
}

/// The runs of bits that are set in any of `all`.
fn runs<'a>(all: impl Iterator<Item = &'a Bits>) -> Vec<Range<u32>> {
    let all: Vec<&Bits> = all.filter(|bits| !bits.words.is_empty()).collect();
    let first = all.iter().map(|bits| bits.used.start).min().unwrap_or(0);
    let end = all.iter().map(|bits| bits.used.end).max().unwrap_or(0);
    let mut runs: Vec<Range<u32>> = Vec::new();
    for index in first..end {
        let mut word = all.iter().fold(0, |word, bits| word | bits.words[index]);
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(128) })]

        #[test]
        fn the_runs_are_the_bytes_that_any_core_touched(
            accesses in prop::collection::vec((0..2_usize, 0..500_u32, 1..140_u32), 0..12),
        ) {
            let (mut cores, mut model) = ([Bits::default(), Bits::default()], [false; 640]);
            for (core, start, length) in accesses {
                cores[core].set(start..start + length, 640);
                model[start as usize..][..length as usize].fill(true);
            }
            let runs = runs(cores.iter());
            prop_assert!(runs.windows(2).all(|pair| pair[0].end < pair[1].start));
            prop_assert!(runs.into_iter().flatten().eq((0..640).filter(|&at| model[at as usize])));
        }
    }
}
