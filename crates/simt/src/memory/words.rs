//! Bytes kept as 32-bit words that every core may touch.
//!
//! The words are atomic only so that sharing them is safe: all accesses are relaxed, and a launch
//! whose cores turn out to have shared a word is undone and run again on one.

use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU32};

/// Four bytes of memory.
pub(crate) type Word = AtomicU32;

/// Memory that another process has mapped too.
pub type Mapping = Box<dyn AsRef<[AtomicU32]> + Send + Sync>;

/// The contents of a buffer.
pub(crate) enum Words {
    Own(Vec<Word>),
    Mapped(Mapping),
}

impl Deref for Words {
    type Target = [Word];

    #[inline(always)]
    fn deref(&self) -> &[Word] {
        match self {
            Self::Own(words) => words,
            Self::Mapped(mapping) => (**mapping).as_ref(),
        }
    }
}

/// Room for `bytes` bytes of zeros. The system provides the pages when they are first touched.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(bytes: u64) -> Vec<T> {
    bytemuck::zeroed_vec(bytes.div_ceil(4) as usize)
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
pub(crate) fn load(words: &[Word], offset: u32, size: u32) -> u32 {
    extract(words[offset as usize / 4].load(Relaxed), offset, size)
}

/// Writes 1, 2 or 4 aligned bytes, and tells whether that changed them.
pub(crate) fn store(words: &[Word], offset: u32, size: u32, value: u32) -> bool {
    let word = &words[offset as usize / 4];
    let old = word.load(Relaxed);
    let new = insert(old, offset, size, value);
    word.store(new, Relaxed);
    new != old
}

/// What is known of a word's bytes: which hold a real value, and where the others' junk came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct State(u16);

/// A [`State`] that every core may touch.
pub(crate) type StateCell = AtomicU16;

/// Numbers a read of memory that nothing had written, from 1 to [`MAX_ORIGIN`].
pub(crate) type Origin = u16;

pub(crate) const MAX_ORIGIN: Origin = u16::MAX >> 5;

/// Added to an origin in local memory, where the junk may be only a struct's padding.
pub(crate) const PADDING: Origin = MAX_ORIGIN + 1;

impl State {
    pub(crate) const NEVER_WRITTEN: Self = Self(0);
    pub(crate) const DEFINED: Self = Self(0xF);

    pub(crate) fn of(cell: &StateCell) -> Self {
        Self(cell.load(Relaxed))
    }

    pub(crate) fn put(self, cell: &StateCell) {
        cell.store(self.0, Relaxed);
    }

    /// Whether none of these bytes holds a real value. Some is enough, or copying a struct with
    /// its padding would spoil the members.
    pub(crate) fn is_junk(self, offset: u32, size: u32) -> bool {
        self.0 & Self::bytes(offset, size) == 0
    }

    /// The read that the junk came from, unless it has been here from the start.
    pub(crate) fn origin(self) -> Option<Origin> {
        Some(self.0 >> 4).filter(|&origin| origin != 0)
    }

    pub(crate) fn with_value(self, offset: u32, size: u32) -> Self {
        match self.0 | Self::bytes(offset, size) {
            bits if bits & 0xF == 0xF => Self::DEFINED,
            bits => Self(bits),
        }
    }

    pub(crate) fn with_junk(self, offset: u32, size: u32, origin: Option<Origin>) -> Self {
        Self(self.0 & 0xF & !Self::bytes(offset, size) | origin.unwrap_or(0) << 4)
    }

    fn bytes(offset: u32, size: u32) -> u16 {
        ((1 << size) - 1) << (offset % 4)
    }
}
