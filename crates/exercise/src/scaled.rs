//! The shrunken inputs from which a case's times are estimated.

use gpu_common::model::{Coverage, STEP, Shrinking};

/// An array is shrunk until it has no more than this many elements.
pub const FEWEST_ELEMENTS: usize = 1 << 14;

/// A scored case at every size that its times may be estimated from.
pub struct Scaled<'a, Input> {
    pub(crate) make: Box<dyn Fn(usize) -> Input + 'a>,
    /// The elements or items of the real input.
    pub(crate) len: usize,
    /// The divisors of the smallest size and of the largest: powers of [`STEP`].
    pub(crate) smallest: usize,
    pub(crate) largest: usize,
    pub(crate) shrinking: Shrinking,
    pub(crate) last_launch: Coverage,
    /// That of the real input, where it cannot be extrapolated.
    pub(crate) least_traffic: Option<u64>,
}

impl<'a, Input> Scaled<'a, Input> {
    /// For work that follows the `len` elements of an array or a picture. `make(divisor)` gives an
    /// input with about `len / divisor` of them; the divisor is a power of 4.
    pub fn elements(len: usize, make: impl Fn(usize) -> Input + 'a) -> Self {
        let (smallest, largest) = (divisor_for(len, FEWEST_ELEMENTS), divisor_for(len, 3 << 20));
        Self {
            make: Box::new(make),
            len,
            smallest,
            largest,
            shrinking: Shrinking::Length,
            last_launch: Coverage::Whole,
            least_traffic: None,
        }
    }

    /// For `len` items, such as circles, that go into an output whose size is fixed.
    /// `make(divisor)` keeps that size and one item in `divisor`. The last launch is sampled.
    pub fn items(len: usize, make: impl Fn(usize) -> Input + 'a) -> Self {
        Self {
            make: Box::new(make),
            len,
            smallest: divisor_for(len, 256),
            largest: 1,
            shrinking: Shrinking::Length,
            last_launch: Coverage::Sample,
            least_traffic: None,
        }
    }

    /// Says how `make` shrinks the input, and the divisor of the smallest size to start from.
    pub fn shrinking(self, shrinking: Shrinking, smallest: usize) -> Self {
        Self {
            shrinking,
            smallest,
            ..self
        }
    }

    /// Gives the real input's least traffic, for a problem in which that does not grow in a straight line.
    pub fn with_least_traffic(self, bytes: u64) -> Self {
        Self {
            least_traffic: Some(bytes),
            ..self
        }
    }
}

/// The least power of [`STEP`] that divides `len` down to `most`.
fn divisor_for(len: usize, most: usize) -> usize {
    let mut divisor = 1;
    while len / divisor > most {
        divisor *= STEP;
    }
    divisor
}
