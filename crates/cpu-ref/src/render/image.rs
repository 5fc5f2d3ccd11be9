//! The picture that a renderer fills.

/// Red, green, blue and alpha for each pixel, row by row from the bottom, as on the device.
///
/// Only red, green and blue are specified. The CPU renderers set alpha to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    width: usize,
    height: usize,
    pixels: Vec<[f32; 4]>,
}

impl Image {
    /// A black image. Panics if a side is 0.
    pub fn new(width: usize, height: usize) -> Self {
        Self::from_pixels(width, height, vec![[0.0; 4]; width * height])
    }

    /// Panics unless there are `width * height` pixels, and at least one.
    pub fn from_pixels(width: usize, height: usize, pixels: Vec<[f32; 4]>) -> Self {
        assert!(
            !pixels.is_empty() && pixels.len() == width * height,
            "these are not {width}×{height} pixels"
        );
        Self {
            width,
            height,
            pixels,
        }
    }

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Pixel (x, y) is at `y * width + x`.
    pub fn pixels(&self) -> &[[f32; 4]] {
        &self.pixels
    }

    /// As [`Image::pixels`], to write to.
    pub(super) fn pixels_mut(&mut self) -> &mut [[f32; 4]] {
        &mut self.pixels
    }

    /// Red, green and blue bytes with the top row first, as picture files hold them.
    pub fn to_rgb8(&self) -> Vec<u8> {
        let byte = |channel: f32| (255.0 * channel.clamp(0.0, 1.0)) as u8;
        let top_first = self.pixels.chunks(self.width).rev().flatten();
        top_first
            .flat_map(|&[red, green, blue, _]| [red, green, blue].map(byte))
            .collect()
    }

    /// The image as a binary PPM file.
    pub fn to_ppm(&self) -> Vec<u8> {
        [
            format!("P6\n{} {}\n255\n", self.width, self.height).into_bytes(),
            self.to_rgb8(),
        ]
        .concat()
    }
}
