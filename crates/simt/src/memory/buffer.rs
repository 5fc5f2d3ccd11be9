//! One allocation in device memory: its bytes, what is known of them, and a way to undo a launch.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::Name;
use super::words::{self, Origin, State, StateCell, Words};

/// The unit in which a launch's writes are undone.
const PAGE_WORDS: usize = 256;

/// How much one core fills at a time.
const FILL_WORDS: usize = 1 << 18;

/// A buffer, or a `__device__` or `__constant__` variable.
pub(crate) struct Buffer {
    pub(crate) name: Name,
    pub(crate) address: u64,
    pub(crate) size: u32,
    pub(crate) is_constant: bool,
    pub(crate) words: Words,
    /// One for each word, or none if the machine does not follow uninitialised values.
    pub(crate) states: Vec<StateCell>,
    /// Each page as it was before the running launch first wrote to it.
    saved: OnceLock<Box<[OnceLock<Box<SavedPage>>]>>,
}

/// A run of equal values, which is what an output usually starts as, is kept as one.
struct SavedPage {
    words: Vec<u32>,
    states: Vec<State>,
}

impl Buffer {
    pub(crate) fn new(name: Name, size: u32, with_states: bool) -> Self {
        Self {
            name,
            address: 0,
            size,
            is_constant: false,
            words: Words::Own(words::zeroed(size.into())),
            states: words::zeroed(if with_states { size.into() } else { 0 }),
            saved: OnceLock::new(),
        }
    }

    pub(crate) fn read(&self, offset: u32, bytes: &mut [u8]) {
        let (head, body, tail) = split(offset, bytes.len());
        for at in head.clone().chain(tail) {
            bytes[(at - offset) as usize] = words::load(&self.words, at, 1) as u8;
        }
        let (chunks, _) = bytes[head.len()..].as_chunks_mut();
        for (chunk, word) in chunks.iter_mut().zip(&self.words[body]) {
            *chunk = word.load(Relaxed).to_le_bytes();
        }
    }

    pub(crate) fn write(&mut self, offset: u32, bytes: &[u8]) {
        let (head, body, tail) = split(offset, bytes.len());
        for at in head.clone().chain(tail) {
            words::store(&self.words, at, 1, bytes[(at - offset) as usize].into());
        }
        let (chunks, _) = bytes[head.len()..].as_chunks();
        for (chunk, word) in chunks.iter().zip(&self.words[body]) {
            word.store(u32::from_le_bytes(*chunk), Relaxed);
        }
        self.mark(offset, bytes.len(), State::DEFINED);
    }

    /// Sets the bytes to `value`, and what is known of them to `state`.
    pub(crate) fn fill(&mut self, offset: u32, length: usize, value: u8, state: State) {
        let (head, body, tail) = split(offset, length);
        for at in head.chain(tail) {
            words::store(&self.words, at, 1, value.into());
        }
        // Most of the time goes into the system providing fresh pages, which it can do on all cores.
        self.words[body].par_chunks(FILL_WORDS).for_each(|words| {
            words
                .iter()
                .for_each(|word| word.store(u32::from_le_bytes([value; 4]), Relaxed));
        });
        self.mark(offset, length, state);
    }

    pub(crate) fn mark(&self, offset: u32, length: usize, state: State) {
        if self.states.is_empty() {
            return;
        }
        let (head, body, tail) = split(offset, length);
        for at in head.chain(tail) {
            self.mark_byte(at, (state != State::DEFINED).then_some(None));
        }
        self.states[body].iter().for_each(|cell| state.put(cell));
    }

    /// The bytes in a range that hold no real value, with where their junk came from.
    pub(crate) fn junk(
        &self,
        offset: u32,
        length: usize,
    ) -> impl Iterator<Item = (u32, Option<Origin>)> {
        let range = offset..offset + length as u32;
        let states = self.states.iter().map(State::of).zip(0..);
        states
            .take(range.end.div_ceil(4) as usize)
            .skip(offset as usize / 4)
            .filter(|&(state, _)| state != State::DEFINED)
            .flat_map(|(state, word)| (4 * word..4 * word + 4).map(move |at| (state, at)))
            .filter(move |(state, at)| range.contains(at) && state.is_junk(*at, 1))
            .map(|(state, at)| (at, state.origin()))
    }

    /// Records that a byte holds a real value or, given `junk`, junk of that origin.
    pub(crate) fn mark_byte(&self, offset: u32, junk: Option<Option<Origin>>) {
        let cell = &self.states[offset as usize / 4];
        match junk {
            None => State::of(cell).with_value(offset, 1).put(cell),
            Some(origin) => State::of(cell).with_junk(offset, 1, origin).put(cell),
        }
    }

    /// Keeps what [`Self::settle`] needs to undo a write at `offset`.
    pub(crate) fn save(&self, offset: u32) {
        let pages = self.saved.get_or_init(|| {
            let count = self.words.len().div_ceil(PAGE_WORDS);
            (0..count).map(|_| OnceLock::new()).collect()
        });
        let page = offset as usize / 4 / PAGE_WORDS;
        pages[page].get_or_init(|| {
            Box::new(SavedPage {
                words: squeeze(
                    page_of(&self.words, page)
                        .iter()
                        .map(|word| word.load(Relaxed)),
                ),
                states: squeeze(page_of(&self.states, page).iter().map(State::of)),
            })
        });
    }

    /// Ends a launch, keeping its writes or undoing them.
    pub(super) fn settle(&mut self, keep: bool) {
        let Some(pages) = self.saved.take().filter(|_| !keep) else {
            return;
        };
        for (page, saved) in pages.iter().enumerate() {
            let Some(saved) = saved.get() else { continue };
            for (word, &old) in page_of(&self.words, page)
                .iter()
                .zip(saved.words.iter().cycle())
            {
                word.store(old, Relaxed);
            }
            for (cell, old) in page_of(&self.states, page)
                .iter()
                .zip(saved.states.iter().cycle())
            {
                old.put(cell);
            }
        }
    }
}

fn page_of<T>(all: &[T], page: usize) -> &[T] {
    all.chunks(PAGE_WORDS).nth(page).unwrap_or_default()
}

/// All of the values, or just the first if they are equal.
fn squeeze<T: PartialEq>(values: impl Iterator<Item = T> + Clone) -> Vec<T> {
    match values.clone().next() {
        Some(first) if values.clone().all(|value| value == first) => vec![first],
        _ => values.collect(),
    }
}

/// A range of bytes as the bytes before its whole words, those words, and the bytes after.
fn split(offset: u32, length: usize) -> (Range<u32>, Range<usize>, Range<u32>) {
    let end = offset + length as u32;
    let first = offset.next_multiple_of(4).min(end);
    let last = (end / 4 * 4).max(first);
    (
        offset..first,
        first as usize / 4..last as usize / 4,
        last..end,
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const SIZE: u32 = 3001;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(64) })]

        #[test]
        fn behaves_as_an_array_of_bytes(
            writes in prop::collection::vec((0..SIZE - 20, prop::collection::vec(any::<u8>(), 0..=20)), 0..30),
            undone in 0..SIZE,
        ) {
            let mut buffer = Buffer::new(Name::default(), SIZE, true);
            let mut model = vec![None; SIZE as usize];
            for (offset, bytes) in &writes {
                buffer.write(*offset, bytes);
                for (slot, &byte) in model[*offset as usize..].iter_mut().zip(bytes) {
                    *slot = Some(byte);
                }
            }
            buffer.save(undone);
            buffer.write(undone, &[7]);
            buffer.settle(false);

            let mut bytes = vec![0; SIZE as usize - 1];
            buffer.read(1, &mut bytes);
            prop_assert!(bytes.into_iter().eq(model[1..].iter().map(|byte| byte.unwrap_or(0))));
            let unwritten = (1..SIZE).filter(|&at| model[at as usize].is_none());
            prop_assert!(buffer.junk(1, SIZE as usize - 1).map(|(at, _)| at).eq(unwritten));
        }
    }
}
