//! The arrays that both problems are tried on.

use exercise::{Case, Scaled, awkward_lengths, element_count, random};

/// Beside the usual lengths, those on either side of the larger tiles and of a padded length.
const MORE_LENGTHS: [usize; 9] = [1023, 2047, 2048, 2049, 4095, 4097, 8192, 65_536, 65_537];
/// More blocks of 1,024 than one such block can scan the totals of.
const THREE_LEVELS: usize = (1 << 20) + 1;
/// Long enough that a spare thread's index, times the largest stride, overflows an `int`.
const OVERFLOWING: usize = (1 << 23) + 5;

/// An input, described.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    /// How many elements it has.
    pub len: usize,
    /// What they are.
    pub values: Values,
}

/// What an input holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Values {
    /// Random, from 0 to 9.
    Digits,
    /// All 1, so everything repeats.
    Ones,
    /// Random, from -3 to 3.
    Signed,
    /// Any `int`, so that sums wrap round.
    Wrapping,
    /// No two alike, though neighbours agree in their low bits and round to one `float`.
    Distinct,
    /// Distinct, but for the last two.
    LastRepeats,
}

impl Array {
    pub(crate) fn scored(name: &str) -> Result<Self, String> {
        Ok(Self {
            len: element_count(name)?,
            values: Values::Digits,
        })
    }

    pub(crate) fn miniature(self) -> Self {
        Self {
            len: self.len.div_ceil(200).min(250_000),
            ..self
        }
    }

    /// Dividing by a power of two keeps the share of the buffers that is padding.
    pub(crate) fn scaled(self, seed: u32) -> Scaled<'static, Vec<i32>> {
        Scaled::elements(self.len, move |divisor| {
            Self {
                len: self.len.div_ceil(divisor),
                ..self
            }
            .generate(seed)
        })
    }

    /// The awkward lengths, with a problem's `special` values at two lengths among them.
    pub(crate) fn awkward_cases(special: &[(&str, Values)]) -> Vec<Case<Self>> {
        let digits = |len| {
            (
                format!("n{len}"),
                Self {
                    len,
                    values: Values::Digits,
                },
            )
        };
        let mut small: Vec<(String, Self)> = awkward_lengths(&MORE_LENGTHS)
            .into_iter()
            .map(digits)
            .collect();
        for &(name, values) in special {
            small.extend([2, 5001].map(|len| (format!("{name}{len}"), Self { len, values })));
        }
        small.sort_by_key(|(_, array)| array.len);

        let case = |(name, array): (String, Self)| Case::new(name, array).edge_if(array.len <= 1);
        let large =
            [THREE_LEVELS, OVERFLOWING].map(|len| case(digits(len)).with_bounds_checks_alone());
        small.into_iter().map(case).chain(large).collect()
    }

    pub(crate) fn generate(self, seed: u32) -> Vec<i32> {
        let random = |low, high| random::values(self.len, seed, 0, |rng| rng.i32(low..=high));
        match self.values {
            Values::Digits => random(0, 9),
            Values::Ones => vec![1; self.len],
            Values::Signed => random(-3, 3),
            Values::Wrapping => random(i32::MIN, i32::MAX),
            Values::Distinct => (0..self.len).map(distinct).collect(),
            Values::LastRepeats => (0..self.len)
                .map(|i| distinct(i.min(self.len.saturating_sub(2))))
                .collect(),
        }
    }
}

/// Elements 2k and 2k + 1 differ in bit 0 alone, and 2k + 1 and 2k + 2 in the top 16 bits alone.
fn distinct(index: usize) -> i32 {
    let (high, low) = (index as i32 / 2, index.div_ceil(2) as i32 % 2);
    ((1 << 14) + high) << 16 | low
}

/// The length of a buffer for `len` elements. Students rely on its being a power of two.
pub(crate) fn padded(len: usize) -> usize {
    len.next_power_of_two()
}

#[cfg(test)]
mod tests {
    use cpu_ref::scan::serial::find_repeats;

    use super::*;

    #[test]
    fn special_values_repeat_where_they_say() {
        let repeats = |values, len| find_repeats(&Array { len, values }.generate(1));
        assert!(repeats(Values::Distinct, 5001).is_empty());
        assert_eq!(repeats(Values::LastRepeats, 5001), [4999]);
        assert_eq!(repeats(Values::LastRepeats, 2), [0]);
        assert_eq!(repeats(Values::Ones, 4), [0, 1, 2]);
    }
}
