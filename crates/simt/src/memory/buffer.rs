//! One allocation in device memory: its bytes, what is known of them, and a way to undo a launch.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::Name;
use super::states::{Origin, State, States};
use super::undo::{Saved, Spares};
use super::words::{self, Words};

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
    pub(crate) states: States,
    saved: OnceLock<Saved>,
}

impl Buffer {
    pub(crate) fn new(name: Name, size: u32, with_states: bool) -> Self {
        Self {
            name,
            address: 0,
            size,
            is_constant: false,
            words: Words::Own(super::zeroed(size.div_ceil(4) as usize)),
            states: States::new(if with_states { size.into() } else { 0 }),
            saved: OnceLock::new(),
        }
    }

    pub(crate) fn read(&self, offset: u32, bytes: &mut [u8]) {
        let (head, body, tail) = split(offset, bytes.len());
        for at in head.clone().chain(tail) {
            bytes[(at - offset) as usize] = words::load(&*self.words, at, 1) as u8;
        }
        let (chunks, _) = bytes[head.len()..].as_chunks_mut();
        for (chunk, word) in chunks.iter_mut().zip(&self.words[body]) {
            *chunk = word.load(Relaxed).to_le_bytes();
        }
    }

    pub(crate) fn write(&mut self, offset: u32, bytes: &[u8]) {
        let (head, body, tail) = split(offset, bytes.len());
        for at in head.clone().chain(tail) {
            words::store(
                &mut &*self.words,
                at,
                1,
                bytes[(at - offset) as usize].into(),
            );
        }
        let (chunks, _) = bytes[head.len()..].as_chunks();
        let values = chunks.iter().copied().map(u32::from_le_bytes);
        match &mut self.words {
            Words::Own(words) => (words[body].iter_mut().zip(values))
                .for_each(|(word, value)| *word.get_mut() = value),
            words => (words[body].iter().zip(values))
                .for_each(|(word, value)| word.store(value, Relaxed)),
        }
        self.mark(offset, bytes.len(), State::DEFINED);
    }

    /// Sets the bytes to `value`, and what is known of them to `state`.
    pub(crate) fn fill(&mut self, offset: u32, length: usize, value: u8, state: State) {
        let (head, body, tail) = split(offset, length);
        for at in head.chain(tail) {
            words::store(&mut &*self.words, at, 1, value.into());
        }
        // Most of the time goes into the system providing fresh pages, which it can do on all cores.
        let value = u32::from_le_bytes([value; 4]);
        match &mut self.words {
            Words::Own(words) => words[body].par_chunks_mut(FILL_WORDS).for_each(|words| {
                words.iter_mut().for_each(|word| *word.get_mut() = value);
            }),
            words => words[body].par_chunks(FILL_WORDS).for_each(|words| {
                words.iter().for_each(|word| word.store(value, Relaxed));
            }),
        }
        self.mark(offset, length, state);
    }

    pub(crate) fn mark(&mut self, offset: u32, length: usize, state: State) {
        if self.states.is_empty() {
            return;
        }
        let (head, body, tail) = split(offset, length);
        for at in head.chain(tail) {
            self.states
                .mark(at, 1, (state != State::DEFINED).then_some(None));
        }
        self.states.fill(body, state);
        self.states.catch_up();
    }

    /// Whether all its whole words are known to hold real values, or nobody is asking.
    pub(crate) fn is_all_defined(&self) -> bool {
        self.states.is_empty() || self.states.defined_bytes() / 4 >= self.size / 4
    }

    /// The bytes in a range that hold no real value, with where their junk came from.
    pub(crate) fn junk(
        &self,
        offset: u32,
        length: usize,
    ) -> impl Iterator<Item = (u32, Option<Origin>)> {
        let range = offset..offset + length as u32;
        let words = offset.max(self.states.defined_bytes()) / 4..range.end.div_ceil(4);
        words
            .map_while(|word| Some((State::of(self.states.get(word as usize)?), word)))
            .filter(|&(state, _)| state != State::DEFINED)
            .flat_map(|(state, word)| (4 * word..4 * word + 4).map(move |at| (state, at)))
            .filter(move |(state, at)| range.contains(at) && state.is_junk(*at, 1))
            .map(|(state, at)| (at, state.origin()))
    }

    /// Keeps what [`Self::settle`] needs to undo a write to these bytes.
    #[inline]
    pub(crate) fn save(&self, bytes: Range<u32>, spares: &Spares) {
        let saved = self.saved.get_or_init(|| Saved::new(self.words.len()));
        saved.add(bytes, (&self.words, &self.states), spares);
    }

    /// Ends a launch, keeping its writes or undoing them.
    pub(super) fn settle(&mut self, keep: bool, spares: &mut Spares) {
        if let Some(saved) = self.saved.take() {
            if !keep {
                saved.restore(&self.words, &self.states);
            }
            spares.take_back(saved);
            self.states.catch_up();
        }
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

    const SIZE: u32 = 9001;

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
            buffer.save(undone..undone + 1, &Spares::default());
            buffer.write(undone, &[7]);
            buffer.settle(false, &mut Spares::default());

            let mut bytes = vec![0; SIZE as usize - 1];
            buffer.read(1, &mut bytes);
            prop_assert!(bytes.into_iter().eq(model[1..].iter().map(|byte| byte.unwrap_or(0))));
            let unwritten = (1..SIZE).filter(|&at| model[at as usize].is_none());
            prop_assert!(buffer.junk(1, SIZE as usize - 1).map(|(at, _)| at).eq(unwritten));
        }
    }
}
