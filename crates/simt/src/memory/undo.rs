//! What it takes to undo a launch's writes to a buffer.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use super::states::{State, States};

/// The unit in which writes are undone.
const PAGE_WORDS: usize = 512;

/// Each page as it was before the running launch first wrote to it.
pub(super) struct Saved(Box<[OnceLock<Page>]>);

struct Page {
    words: Contents<u32>,
    states: Contents<State>,
}

enum Contents<T> {
    /// An output usually starts as one value throughout.
    Even(T),
    Listed(Vec<T>),
}

/// Room for pages, left by earlier launches. The system takes longer to provide one than we to fill it.
#[derive(Default)]
pub(crate) struct Spares(Mutex<Vec<Vec<u32>>>);

impl Saved {
    pub(super) fn new(words: usize) -> Self {
        Self(
            (0..words.div_ceil(PAGE_WORDS))
                .map(|_| OnceLock::new())
                .collect(),
        )
    }

    #[inline]
    pub(super) fn add(
        &self,
        bytes: Range<u32>,
        (words, states): (&[AtomicU32], &States),
        spares: &Spares,
    ) {
        let (first, end) = (bytes.start as usize / 4, bytes.end.div_ceil(4) as usize);
        for page in first / PAGE_WORDS..end.div_ceil(PAGE_WORDS) {
            self.0[page].get_or_init(|| {
                let is_defined = states.defined_bytes() as usize / 4 >= (page + 1) * PAGE_WORDS;
                Page {
                    words: Contents::of(
                        page_of(words, page),
                        |word| word.load(Relaxed),
                        || spares.take(),
                    ),
                    states: match is_defined {
                        true => Contents::Even(State::DEFINED),
                        false => Contents::of(page_of(states, page), State::of, Vec::new),
                    },
                }
            });
        }
    }

    pub(super) fn restore(&self, words: &[AtomicU32], states: &States) {
        for (index, page) in self.0.iter().enumerate() {
            let Some(page) = page.get() else { continue };
            for (word, old) in page_of(words, index).iter().zip(page.words.values()) {
                word.store(old, Relaxed);
            }
            for (cell, old) in page_of(states, index).iter().zip(page.states.values()) {
                old.put(cell);
            }
            states.doubt((index * PAGE_WORDS) as u32);
        }
    }
}

impl<T: Copy + PartialEq> Contents<T> {
    fn of<C>(cells: &[C], value: impl Fn(&C) -> T, room: impl FnOnce() -> Vec<T>) -> Self {
        match cells.first().map(&value) {
            Some(first) if cells.iter().all(|cell| value(cell) == first) => Self::Even(first),
            _ => {
                let mut values = room();
                values.clear();
                values.extend(cells.iter().map(value));
                Self::Listed(values)
            }
        }
    }

    fn values(&self) -> impl Iterator<Item = T> {
        let values = match self {
            Self::Even(value) => std::slice::from_ref(value),
            Self::Listed(values) => values,
        };
        values.iter().copied().cycle()
    }
}

impl Spares {
    fn take(&self) -> Vec<u32> {
        let spare = self.0.lock().ok().and_then(|mut spares| spares.pop());
        spare.unwrap_or_default()
    }

    pub(super) fn take_back(&mut self, saved: Saved) {
        let pages = saved.0.into_iter().filter_map(OnceLock::into_inner);
        let lists = pages.filter_map(|page| match page.words {
            Contents::Even(_) => None,
            Contents::Listed(words) => Some(words),
        });
        if let Ok(spares) = self.0.get_mut() {
            spares.extend(lists);
        }
    }
}

fn page_of<T>(all: &[T], page: usize) -> &[T] {
    all.chunks(PAGE_WORDS).nth(page).unwrap_or_default()
}
