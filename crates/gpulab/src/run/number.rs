//! The element types of arguments, and numbers as people write them.

use std::fmt::Debug;

use anyhow::{Result, anyhow, bail};
use bytemuck::Pod;
use exercise::random::Rng;
use gpu_common::Argument;

/// A type that a scalar or a buffer's elements can have.
pub(super) trait Number: Pod + Argument + Debug {
    const NAME: &str;

    /// Wraps if the index does not fit.
    fn from_index(index: usize) -> Self;
    fn random(rng: &mut Rng) -> Self;
    /// The value of a word with a plain minus sign, if it has one in this type.
    fn from_word(word: &str) -> Option<Self>;
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl Number for $ty {
            const NAME: &str = stringify!($ty);

            fn from_index(index: usize) -> Self {
                index as Self
            }
            fn random(rng: &mut Rng) -> Self {
                rng.u32(..100) as Self
            }
            fn from_word(word: &str) -> Option<Self> {
                integer(word)?.try_into().ok()
            }
        }
    )*};
}
integers!(i8 u8 i16 u16 i32 u32 i64 u64);

macro_rules! floats {
    ($($ty:ident)*) => {$(
        impl Number for $ty {
            const NAME: &str = stringify!($ty);

            fn from_index(index: usize) -> Self {
                index as Self
            }
            fn random(rng: &mut Rng) -> Self {
                rng.$ty()
            }
            fn from_word(word: &str) -> Option<Self> {
                let value: Self = word.parse().ok().or_else(|| word.strip_suffix(['f', 'F'])?.parse().ok())?;
                let overflowed = value.is_infinite() && word.contains(|c: char| c.is_ascii_digit());
                (!overflowed).then_some(value)
            }
        }
    )*};
}
floats!(f32 f64);

/// Decimal or hexadecimal, or a float that is exactly whole, as `1e6` and NumPy's `3.0e+00` are.
fn integer(word: &str) -> Option<i128> {
    if let Some(digits) = word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        return u64::from_str_radix(digits, 16).ok().map(Into::into);
    }
    let is_exact = |value: &f64| value.fract() == 0.0 && value.abs() < 2_f64.powi(53);
    word.parse().ok().or_else(|| {
        word.parse()
            .ok()
            .filter(is_exact)
            .map(|value| value as i128)
    })
}

pub(super) fn parse<T: Number>(word: &str) -> Result<T> {
    let tidied = || T::from_word(&word.trim().replace('\u{2212}', "-").replace('_', ""));
    T::from_word(word).or_else(tidied).ok_or_else(|| {
        let shown: String = word.chars().take(40).collect();
        anyhow!(
            "`{}` is not a number that fits {}",
            gpu_common::text::printable(&shown),
            T::NAME
        )
    })
}

/// How many of something.
pub(crate) fn count(word: &str) -> Result<u64, String> {
    parse(word).map_err(|_| format!("`{word}` is not a count; give a whole number, such as 1000"))
}

/// Reads a list from a file's text: a column, rows, CSV, or an array as Python, JSON or C writes it.
pub(super) fn list<T: Number>(text: &str) -> Result<Vec<T>> {
    // Round brackets are left out: a spreadsheet may write -2 as (2).
    let is_separator = |c: char| c.is_whitespace() || ",;[]{}\"'\u{1a}\u{feff}".contains(c);
    let mut numbers = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let line = without_comment(line);
        if let Some(word) = word_with_inner_comma(line) {
            bail!(
                "line {number}: the comma in `{word}` is ambiguous; write decimals with a point, and thousands with no mark"
            );
        }
        for word in line.split(is_separator).filter(|word| !word.is_empty()) {
            let value = parse(word).map_err(|error| {
                anyhow!("line {number}: {error}; start headings and comments with #")
            });
            numbers.push(value?);
        }
    }
    Ok(numbers)
}

/// A `#` within a cell starts no comment, so that a spreadsheet's `#N/A` is reported.
fn without_comment(line: &str) -> &str {
    let starts_word = |&(at, _): &(usize, _)| {
        line[..at]
            .chars()
            .next_back()
            .is_none_or(char::is_whitespace)
    };
    line.match_indices('#')
        .find(starts_word)
        .map_or(line, |(at, _)| &line[..at])
}

/// A word such as `1,5` on a line where commas do not seem to be what separates the numbers.
fn word_with_inner_comma(line: &str) -> Option<&str> {
    let is_mark = |c: char| c == ';' || c == '"' || c.is_whitespace();
    let is_numeral = |c: char| c.is_ascii_digit() || c == ',' || c == '.';
    let line = line.trim().trim_end_matches(';');
    let has_inner_comma = |word: &&str| {
        word.trim_matches(',').contains(',')
            && word.trim_start_matches('-').chars().all(is_numeral)
            && word.matches('.').count() < 2
    };
    let separated_otherwise = line.contains(is_mark) && !line.contains(", ");
    line.split(is_mark)
        .find(has_inner_comma)
        .filter(|word| separated_otherwise && word.len() <= 40)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        for text in [
            "1.5 -2 300",
            "# x\n1.5\n\n-2\t# low\n3e2\n",
            "1.5,-2,300,\n",
            "\"1.5\";\"\u{2212}2\";\"+300\"",
            "[[1.5, -2],\n [300.]]",
            "{1.5f, -2.f, 300.0F};",
        ] {
            assert_eq!(list::<f32>(text).unwrap(), [1.5, -2.0, 300.0], "{text}");
        }
        assert_eq!(
            list::<u64>("3.0e+00 0xFF 18446744073709551615").unwrap(),
            [3, 255, u64::MAX]
        );
    }

    #[test]
    fn what_would_be_misread_is_refused() {
        let message = |text| list::<f32>(text).unwrap_err().to_string();
        assert!(message("1\n1,5;2,5").starts_with("line 2: the comma in `1,5`"));
        assert!(message("\"1,000\",2").starts_with("line 1: the comma in `1,000`"));
        assert!(message("value\n1").starts_with("line 1: `value` is not a number"));
        assert!(message("1e39").starts_with("line 1: `1e39` is not a number that fits f32"));
        assert!(message("1,(2)").starts_with("line 1: `(2)` is not"));
        assert!(message("1,#N/A").starts_with("line 1: `#N/A` is not"));
        for word in ["2.5", "256", "-1", "nan", ""] {
            assert!(parse::<u8>(word).is_err(), "{word}");
        }
    }

    #[test]
    fn what_is_printed_reads_back_exactly() {
        let mut rng = Rng::with_seed(1);
        for value in std::iter::repeat_with(|| f32::from_bits(rng.u32(..))).take(10_000) {
            let read: f32 = parse(&format!("{value:?}")).unwrap();
            assert!(read.to_bits() == value.to_bits() || (read.is_nan() && value.is_nan()));
        }
    }
}
