//! Which bytes of a memory hold a real value.

use std::ops::{Deref, Range};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU32};

/// The [`State`] of each word of one memory.
#[derive(Default)]
pub(crate) struct States {
    cells: Vec<StateCell>,
    /// Every word before this one is defined, which spares most reads a look at their cells.
    first_in_doubt: AtomicU32,
}

impl States {
    /// Those of so many bytes that have never been written.
    pub(crate) fn new(bytes: u64) -> Self {
        Self {
            cells: super::zeroed(bytes.div_ceil(4) as usize),
            first_in_doubt: AtomicU32::new(0),
        }
    }

    /// How many of the first bytes are known to be defined.
    #[inline]
    pub(crate) fn defined_bytes(&self) -> u32 {
        4 * self.first_in_doubt.load(Relaxed)
    }

    /// Gives whole words one state.
    pub(crate) fn fill(&mut self, words: Range<usize>, state: State) {
        let (cells, first) = (
            &mut self.cells[words.clone()],
            self.first_in_doubt.get_mut(),
        );
        // Pages that are only read need not be provided.
        if cells
            .iter_mut()
            .fold(false, |any, cell| any | (*cell.get_mut() != state.0))
        {
            cells.iter_mut().for_each(|cell| *cell.get_mut() = state.0);
        }
        if state != State::DEFINED {
            *first = (words.start as u32).min(*first);
        } else if words.start as u32 <= *first {
            *first = (words.end as u32).max(*first);
        }
    }

    /// Records that `size` bytes of one word hold a real value or, given `junk`, junk of that origin.
    #[inline]
    pub(crate) fn mark(&self, offset: u32, size: u32, junk: Option<Option<Origin>>) {
        let cell = &self.cells[offset as usize / 4];
        match junk {
            None => State::of(cell).with_value(offset, size).put(cell),
            Some(origin) => {
                State::of(cell).with_junk(offset, size, origin).put(cell);
                self.doubt(offset / 4);
            }
        }
    }

    /// Says that a word may no longer be defined.
    #[inline]
    pub(super) fn doubt(&self, word: u32) {
        if word < self.first_in_doubt.load(Relaxed) {
            self.first_in_doubt.fetch_min(word, Relaxed);
        }
    }

    /// Brings [`Self::defined_bytes`] up to date with the words that have been defined since.
    #[inline]
    pub(crate) fn catch_up(&mut self) {
        let first = self.first_in_doubt.get_mut();
        let is_defined = |cell: &mut StateCell| *cell.get_mut() == State::DEFINED.0;
        let rest = self.cells.get_mut(*first as usize..).unwrap_or_default();
        for run in rest.chunks_mut(32) {
            if !run
                .iter_mut()
                .fold(true, |all, cell| all & is_defined(cell))
            {
                *first += run.iter_mut().map(is_defined).take_while(|&is| is).count() as u32;
                return;
            }
            *first += run.len() as u32;
        }
    }
}

impl Deref for States {
    type Target = [StateCell];

    fn deref(&self) -> &[StateCell] {
        &self.cells
    }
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

    fn with_value(self, offset: u32, size: u32) -> Self {
        match self.0 | Self::bytes(offset, size) {
            bits if bits & 0xF == 0xF => Self::DEFINED,
            bits => Self(bits),
        }
    }

    fn with_junk(self, offset: u32, size: u32, origin: Option<Origin>) -> Self {
        Self(self.0 & 0xF & !Self::bytes(offset, size) | origin.unwrap_or(0) << 4)
    }

    fn bytes(offset: u32, size: u32) -> u16 {
        ((1 << size) - 1) << (offset % 4)
    }
}
