//! Bytes kept as 32-bit words.
//!
//! Device memory's are atomic only so that sharing them is safe: all accesses are relaxed, and a launch
//! whose cores turn out to have shared a word is undone and run again on one.

use std::ops::Deref;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// Words that can be read.
pub(crate) trait Load {
    /// Reads the `N` words from the `first`th on.
    fn read<const N: usize>(&self, first: usize, values: &mut [u32; N]);

    #[inline(always)]
    fn words<const N: usize>(&self, first: usize) -> [u32; N] {
        let mut values = [0; N];
        self.read(first, &mut values);
        values
    }

    #[inline(always)]
    fn word(&self, index: usize) -> u32 {
        self.words::<1>(index)[0]
    }
}

/// A reference through which words can be written.
pub(crate) trait Store: Deref<Target: Load> {
    fn set_words<const N: usize>(&mut self, first: usize, values: [u32; N]);
}

impl Load for [AtomicU32] {
    #[inline(always)]
    fn read<const N: usize>(&self, first: usize, values: &mut [u32; N]) {
        let words = &self[first..first + N];
        for index in 0..N {
            values[index] = words[index].load(Relaxed);
        }
    }
}

impl Store for &[AtomicU32] {
    #[inline(always)]
    fn set_words<const N: usize>(&mut self, first: usize, values: [u32; N]) {
        for (word, value) in self[first..][..N].iter().zip(values) {
            word.store(value, Relaxed);
        }
    }
}

/// A block's own memory is plain words, which vector instructions can move.
impl Load for [u32] {
    #[inline(always)]
    fn read<const N: usize>(&self, first: usize, values: &mut [u32; N]) {
        values.copy_from_slice(&self[first..first + N]);
    }
}

impl Store for &mut [u32] {
    #[inline(always)]
    fn set_words<const N: usize>(&mut self, first: usize, values: [u32; N]) {
        self[first..][..N].copy_from_slice(&values);
    }
}

/// Memory that another process has mapped too.
pub type Mapping = Box<dyn AsRef<[AtomicU32]> + Send + Sync>;

/// The contents of a buffer.
pub(crate) enum Words {
    Own(Vec<AtomicU32>),
    Mapped(Mapping),
}

impl Deref for Words {
    type Target = [AtomicU32];

    #[inline(always)]
    fn deref(&self) -> &[AtomicU32] {
        match self {
            Self::Own(words) => words,
            Self::Mapped(mapping) => (**mapping).as_ref(),
        }
    }
}

/// The `size` bytes (1, 2 or 4) at `offset` in `word`, which the offset is taken modulo.
pub(crate) fn extract(word: u32, offset: u32, size: u32) -> u32 {
    (word >> (offset % 4 * 8)) & low_bytes(size)
}

/// `word` with the bytes that [`extract`] reads replaced by the low bytes of `value`.
pub(crate) fn insert(word: u32, offset: u32, size: u32, value: u32) -> u32 {
    let shift = offset % 4 * 8;
    word & !(low_bytes(size) << shift) | (value & low_bytes(size)) << shift
}

fn low_bytes(size: u32) -> u32 {
    u32::MAX >> (32 - 8 * size)
}

/// Reads 1, 2 or 4 aligned bytes.
#[inline]
pub(crate) fn load(memory: &(impl Load + ?Sized), offset: u32, size: u32) -> u32 {
    extract(memory.word(offset as usize / 4), offset, size)
}

/// Writes 1, 2 or 4 aligned bytes, and tells whether that changed them.
#[inline]
pub(crate) fn store(memory: &mut impl Store, offset: u32, size: u32, value: u32) -> bool {
    let old = memory.word(offset as usize / 4);
    let new = insert(old, offset, size, value);
    memory.set_words(offset as usize / 4, [new]);
    new != old
}
