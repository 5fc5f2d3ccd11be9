//! Describes a wrong output as a picture: where it goes wrong, the likely cause, and how it looks.

use exercise::Mismatch;
use image::{Rgb, RgbImage};
use manifest::Input;

#[derive(Clone, Copy)]
struct Size {
    width: usize,
    height: usize,
}

/// Adds all that to a mismatch between `wanted` and `out`.
pub(crate) fn illustrate(mismatch: Mismatch, input: &Input, wanted: &[u8], out: &[u8]) -> Mismatch {
    let size = Size {
        width: input.count("width"),
        height: input.count("height"),
    };
    let mismatch = mismatch.note(first_wrong_pixel(size, wanted, out));
    Mismatch {
        pictures: pictures(size, wanted, out),
        ..mismatch.note(mistake(size, wanted, out))
    }
}

/// Each wrong pixel's column and row, and how much too high it is.
fn misses(size: Size, wanted: &[u8], out: &[u8]) -> impl Iterator<Item = (usize, usize, i32)> {
    let errors = wanted
        .iter()
        .zip(out)
        .map(|(&wanted, &actual)| i32::from(actual) - i32::from(wanted));
    let wrong = errors.enumerate().filter(|&(_, error)| error != 0);
    wrong.map(move |(pixel, error)| (pixel % size.width, pixel / size.width, error))
}

fn first_wrong_pixel(size: Size, wanted: &[u8], out: &[u8]) -> Option<String> {
    let (x, y, _) = misses(size, wanted, out).next()?;
    let Size { width, height } = size;
    Some(format!(
        "the first is at x = {x}, y = {y} in a picture {width} wide and {height} high"
    ))
}

/// Recognises the classic wrong answers.
fn mistake(size: Size, wanted: &[u8], out: &[u8]) -> Option<&'static str> {
    misses(size, wanted, out)
        .all(|(.., error)| error == 1)
        .then_some("every wrong pixel is 1 too high: drop the fraction, and do not round")
}

/// The `actual` and `expected` pictures, and a `difference` that is red wherever they differ.
fn pictures(size: Size, wanted: &[u8], out: &[u8]) -> Vec<(&'static str, RgbImage)> {
    let draw = |color: &dyn Fn(usize) -> [u8; 3]| {
        RgbImage::from_fn(size.width as u32, size.height as u32, |x, y| {
            Rgb(color(y as usize * size.width + x as usize))
        })
    };
    let red_if_wrong = |pixel: usize| [if out[pixel] == wanted[pixel] { 0 } else { 255 }, 0, 0];
    vec![
        ("actual", draw(&|pixel| [out[pixel]; 3])),
        ("expected", draw(&|pixel| [wanted[pixel]; 3])),
        ("difference", draw(&red_if_wrong)),
    ]
}
