//! The shrunken inputs from which a case's times are estimated.

use gpu_common::model::{Coverage, STEP};

/// A scored case at every size that its times may be estimated from.
pub struct Scaled<'a, Input> {
    pub(crate) make: Box<dyn Fn(usize) -> Input + 'a>,
    /// The elements or items of the real input.
    pub(crate) len: usize,
    /// The divisors of the smallest size and of the largest: powers of [`STEP`].
    pub(crate) smallest: usize,
    pub(crate) largest: usize,
    pub(crate) last_launch: Coverage,
}

impl<'a, Input> Scaled<'a, Input> {
    /// For work that follows the `len` elements of an array or a picture. `make(divisor)` gives an
    /// input with about `len / divisor` of them; the divisor is a power of 4.
    pub fn elements(len: usize, make: impl Fn(usize) -> Input + 'a) -> Self {
        let (smallest, largest) = (divisor_for(len, 1 << 14), divisor_for(len, 3 << 20));
        Self {
            make: Box::new(make),
            len,
            smallest,
            largest,
            last_launch: Coverage::Whole,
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
            last_launch: Coverage::Sample,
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
