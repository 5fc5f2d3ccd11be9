//! Reads the sizes that lessons take, and keeps them to what the simulator counts in a moment.

use clap::builder::RangedI64ValueParser;
use gpu_common::{Card, Dim3};

pub(crate) const MAX_ELEMENTS: u32 = 1_000_000;
const MAX_BLOCK_DEPTH: u32 = Card::MAX_BLOCK[2];

pub(crate) fn up_to(most: u32) -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=most.into())
}

/// Reads the shape of a block: `256`, `16x16` or `8,8,4`.
pub fn block_shape(text: &str) -> Result<Dim3, String> {
    let block = match extents(text).as_deref() {
        Some(&[x]) => Dim3::from(x),
        Some(&[x, y]) => Dim3::from((x, y)),
        Some(&[x, y, z]) => Dim3::from((x, y, z)),
        _ => return Err("give one to three whole numbers, such as 256 or 16x16".to_owned()),
    };
    if !(1..=Card::MAX_BLOCK_THREADS.into()).contains(&block.volume()) {
        return Err("a block must have from 1 to 1,024 threads".to_owned());
    }
    if block.0[2] > MAX_BLOCK_DEPTH {
        return Err(format!(
            "a block may be {MAX_BLOCK_DEPTH} deep along z at most"
        ));
    }
    Ok(block)
}

/// Reads numbers with `x` or commas between them.
pub(crate) fn extents(text: &str) -> Option<Vec<u32>> {
    let numbers = text.split(['x', 'X', '×', ',']);
    numbers.map(|number| number.trim().parse().ok()).collect()
}

/// Writes a shape as it would be typed.
pub(crate) fn shape_name(Dim3(extents): Dim3) -> String {
    match extents {
        [x, 1, 1] => x.to_string(),
        [x, y, 1] => format!("{x}x{y}"),
        [x, y, z] => format!("{x}x{y}x{z}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_is_read_however_it_is_spelt() {
        for text in ["16x8", "16X8", "16,8", "16 × 8", "16x8x1"] {
            assert_eq!(block_shape(text).map(shape_name).as_deref(), Ok("16x8"));
        }
    }

    #[test]
    fn a_block_that_no_card_takes_is_refused() {
        for text in [
            "",
            "0",
            "1025",
            "33x32",
            "1x1x65",
            "1x1x1x1",
            "-4",
            "65536x65536",
            "ten",
        ] {
            assert!(block_shape(text).is_err(), "{text}");
        }
    }
}
