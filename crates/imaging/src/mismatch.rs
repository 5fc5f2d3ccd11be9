//! Describes a wrong output as a picture: where it goes wrong, the likely cause, and how it looks.

use exercise::Mismatch;
use image::{Rgb, RgbImage};

use crate::Params;

/// Adds all that to a mismatch between `wanted` and `out`.
pub(crate) fn illustrate(
    mismatch: Mismatch,
    params: Params,
    wanted: &[u8],
    out: &[u8],
) -> Mismatch {
    let mismatch = mismatch.note(first_wrong_pixel(params, wanted, out));
    Mismatch {
        pictures: pictures(params, wanted, out),
        ..mismatch.note(mistake(params, wanted, out))
    }
}

/// Each wrong pixel's column and row, and how much too high it is.
fn misses(params: Params, wanted: &[u8], out: &[u8]) -> impl Iterator<Item = (usize, usize, i32)> {
    let errors = wanted
        .iter()
        .zip(out)
        .map(|(&wanted, &actual)| i32::from(actual) - i32::from(wanted));
    let wrong = errors.enumerate().filter(|&(_, error)| error != 0);
    wrong.map(move |(pixel, error)| (pixel % params.width, pixel / params.width, error))
}

fn first_wrong_pixel(params: Params, wanted: &[u8], out: &[u8]) -> Option<String> {
    let (x, y, _) = misses(params, wanted, out).next()?;
    let Params { width, height, .. } = params;
    Some(format!(
        "the first is at x = {x}, y = {y} in a picture {width} wide and {height} high"
    ))
}

/// Recognises the classic wrong answers.
fn mistake(params: Params, wanted: &[u8], out: &[u8]) -> Option<&'static str> {
    misses(params, wanted, out)
        .all(|(.., error)| error == 1)
        .then_some("every wrong pixel is 1 too high: drop the fraction, and do not round")
}

/// The `actual` and `expected` pictures, and a `difference` that is red wherever they differ.
fn pictures(params: Params, wanted: &[u8], out: &[u8]) -> Vec<(&'static str, RgbImage)> {
    let draw = |color: &dyn Fn(usize) -> [u8; 3]| {
        RgbImage::from_fn(params.width as u32, params.height as u32, |x, y| {
            Rgb(color(y as usize * params.width + x as usize))
        })
    };
    let red_if_wrong = |pixel: usize| [if out[pixel] == wanted[pixel] { 0 } else { 255 }, 0, 0];
    vec![
        ("actual", draw(&|pixel| [out[pixel]; 3])),
        ("expected", draw(&|pixel| [wanted[pixel]; 3])),
        ("difference", draw(&red_if_wrong)),
    ]
}
