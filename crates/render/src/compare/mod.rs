//! Holds a picture against the right one.
//!
//! Red, green and blue must be within [`pixel::TOLERANCE`] at every pixel. Rounding decides whether a circle
//! covers a pixel that its edge passes right through, so such a circle may be drawn there or not.
//! Nothing else is forgiven.

mod patterns;
mod pictures;
mod pixel;
mod stack;

use cpu_ref::render::Image;
use cpu_ref::render::shade::Axis;
use cpu_ref::scene::{Circle, Scene};
use exercise::Mismatch;
use gpu_common::text;
use image::{Rgb, RgbImage};
use rayon::prelude::*;

use self::pictures::Pictures;
use self::pixel::{Pixel, agree, is_unwritten};
use self::stack::Stack;

/// Says how `actual` is wrong, if it is. `expected` is the picture of `scene`, at the same size.
pub fn compare(scene: &Scene, expected: &Image, actual: &Image) -> Result<(), Mismatch> {
    let pictures = Pictures {
        scene,
        expected,
        actual,
    };
    let pixels = (0..expected.pixels().len()).into_par_iter();
    let misses: Vec<usize> = pixels.filter(|&index| !pictures.agree_at(index)).collect();
    match pictures.first_unforgiven(&misses) {
        Some(first) => {
            Err(pictures.describe(&misses[misses.partition_point(|&miss| miss < first)..]))
        }
        None => Ok(()),
    }
}

/// The largest difference between two pictures of one size, in red, green or blue. NaN is infinitely wrong.
pub fn largest_error(expected: &Image, actual: &Image) -> f32 {
    let pixels = expected.pixels().iter().zip(actual.pixels());
    let errors = pixels.flat_map(|(a, b)| (0..3).map(|channel| (a[channel] - b[channel]).abs()));
    errors
        .map(|error| if error.is_nan() { f32::INFINITY } else { error })
        .fold(0.0, f32::max)
}

impl Pictures<'_> {
    /// Takes the misses a band of rows at a time, so that each need look only at that band's circles.
    fn first_unforgiven(&self, misses: &[usize]) -> Option<usize> {
        const BAND_ROWS: usize = 32;
        let band = |index: usize| self.place(index).1 / BAND_ROWS;
        let up = Axis::new(self.expected.height());
        misses
            .par_chunk_by(|&a, &b| band(a) == band(b))
            .find_map_first(|misses| {
                let middle = up.center(band(misses[0]) * BAND_ROWS + BAND_ROWS / 2);
                let is_near = |circle: &Circle| {
                    (circle.position[1] - middle).abs() <= circle.radius + up.center(BAND_ROWS)
                };
                let near: Vec<Circle> = self.scene.circles().filter(is_near).collect();
                misses.iter().copied().find(|&index| {
                    let stack = Stack::new(
                        self.scene.shading,
                        near.iter().copied(),
                        self.place(index),
                        self.size(),
                    );
                    !stack
                        .right_answers()
                        .any(|right| agree(right, self.actual.pixels()[index]))
                })
            })
    }

    fn describe(&self, misses: &[usize]) -> Mismatch {
        let ((x, y), (width, height)) = (self.place(misses[0]), self.size());
        let (actual, expected) = (
            show(self.actual.pixels()[misses[0]]),
            show(self.expected.pixels()[misses[0]]),
        );
        let count = |n: usize| text::count(n as u64);
        let (circles, over_it) = (
            count(self.scene.len()),
            count(self.stack((x, y), self.size()).layers.len()),
        );
        let mut mismatch = Mismatch::new(format!(
            "pixel ({x}, {y}) is {actual}, and should be {expected}"
        ));
        mismatch.notes = vec![
            format!(
                "the image is {width}x{height}, with (0, 0) at the bottom left; circles: {circles}, over this pixel: {over_it}"
            ),
            format!(
                "`image[{}].{}` is its most wrong channel",
                misses[0],
                self.worst_channel(misses[0])
            ),
            format!(
                "wrong: {} of {} pixels",
                count(misses.len()),
                count(width * height)
            ),
        ];
        mismatch.notes.extend(patterns::in_misses(self, misses));
        mismatch.pictures = vec![
            ("actual", picture(self.actual)),
            ("expected", picture(self.expected)),
            ("difference", self.difference(misses)),
        ];
        mismatch
    }

    /// As a member of `float4`.
    fn worst_channel(&self, index: usize) -> char {
        let error = |channel: usize| {
            (self.actual.pixels()[index][channel] - self.expected.pixels()[index][channel]).abs()
        };
        let worst = (0..3).rev().max_by(|&a, &b| error(a).total_cmp(&error(b)));
        ['x', 'y', 'z'][worst.unwrap_or(0)]
    }

    /// The right picture in pale grey, with every wrong pixel in red.
    fn difference(&self, misses: &[usize]) -> RgbImage {
        let pale = |&[red, green, blue, _]: &Pixel| [0.7 + 0.1 * (red + green + blue); 4];
        let mut pixels: Vec<Pixel> = self.expected.pixels().iter().map(pale).collect();
        misses
            .iter()
            .for_each(|&miss| pixels[miss] = [1.0, 0.0, 0.0, 1.0]);
        picture(&Image::from_pixels(
            self.expected.width(),
            self.expected.height(),
            pixels,
        ))
    }
}

fn show(pixel: Pixel) -> String {
    let channel = |value: f32| {
        if value.abs() < 1e4 {
            format!("{value:.4}")
        } else {
            format!("{value:.1e}")
        }
    };
    if is_unwritten(pixel) {
        return "unwritten".to_owned();
    }
    format!(
        "({}, {}, {})",
        channel(pixel[0]),
        channel(pixel[1]),
        channel(pixel[2])
    )
}

/// A small image is enlarged by a whole factor, so that its pixels can be seen.
pub(crate) fn picture(image: &Image) -> RgbImage {
    let (width, height, bytes) = (image.width(), image.height(), image.to_rgb8());
    let (colors, _) = bytes.as_chunks();
    let factor = (512 / width.max(height)).max(1);
    RgbImage::from_fn((width * factor) as u32, (height * factor) as u32, |x, y| {
        Rgb(colors[y as usize / factor * width + x as usize / factor])
    })
}
