//! What tells one case on a picture from another.

use gpu_common::Shape;

/// A picture's size, and how far a blur of it reaches.
#[derive(Clone, Copy, Debug)]
pub struct Params {
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
    /// Pixels each way. Grayscale ignores it.
    pub radius: usize,
}

impl Params {
    /// Puts the three together.
    pub const fn new(width: usize, height: usize, radius: usize) -> Self {
        Self {
            width,
            height,
            radius,
        }
    }

    /// How many pixels the picture has.
    pub fn pixels(self) -> usize {
        self.width * self.height
    }

    /// The reference's launch: a thread a pixel, in square blocks.
    pub(crate) fn per_pixel(self) -> Shape {
        Shape::cover_2d((self.width, self.height), (16, 16))
    }

    /// The width, the height and the radius, as kernels take them.
    pub(crate) fn ints(self) -> [i32; 3] {
        [self.width, self.height, self.radius].map(|number| number as i32)
    }
}
