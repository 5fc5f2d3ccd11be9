//! Makes the contents of one input.

use exercise::random::{self, Rng};

use crate::element::Element;
use crate::number::Number;

/// What an array holds in one case.
#[derive(Clone, Debug)]
pub(crate) enum Fill {
    Random(Draw, Order),
    /// Each index once, shuffled.
    Permutation,
    /// Each element's own index.
    Index,
    /// These, over and over.
    Values(Vec<Number>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Draw {
    /// Any element from the one to the other.
    Between(Number, Number),
    /// Any multiple of `step`, from `first` times it to `last` times it.
    Multiples { first: i32, last: i32, step: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    AsDrawn,
    Rising,
    Falling,
}

impl Fill {
    /// Arrays that have the same `seed` and `stream` may be the same.
    pub(crate) fn make<T: Element>(&self, len: usize, seed: u32, stream: u32) -> Vec<T> {
        let indices = || (0..len).map(|index| T::nearest(index.into())).collect();
        match self {
            Self::Random(draw, order) => {
                let mut elements = draw.make(len, seed, stream);
                if *order != Order::AsDrawn {
                    elements.sort_unstable_by(T::order);
                }
                if *order == Order::Falling {
                    elements.reverse();
                }
                elements
            }
            Self::Permutation => {
                let mut elements: Vec<T> = indices();
                Rng::with_seed(u64::from(stream) << 32 | u64::from(seed)).shuffle(&mut elements);
                elements
            }
            Self::Index => indices(),
            Self::Values(values) => {
                let once: Vec<T> = values.iter().copied().map(T::nearest).collect();
                let mut elements = once.repeat(len.div_ceil(once.len()));
                elements.truncate(len);
                elements
            }
        }
    }

    /// Whether a solution knows what it holds without reading it.
    pub(crate) fn is_constant(&self) -> bool {
        matches!(self, Self::Values(values) if values.len() == 1)
    }
}

impl Draw {
    fn make<T: Element>(self, len: usize, seed: u32, stream: u32) -> Vec<T> {
        match self {
            Self::Between(low, high) => {
                let (low, high) = (T::nearest(low), T::nearest(high));
                random::values(len, seed, stream, |rng| T::draw(rng, low, high))
            }
            Self::Multiples { first, last, step } => random::values(len, seed, stream, |rng| {
                T::nearest(Number::Float(f64::from(rng.i32(first..=last)) * step))
            }),
        }
    }
}
