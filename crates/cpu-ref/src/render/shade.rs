//! What one circle does to one pixel: the arithmetic that defines the picture.

use std::ops::Range;

use crate::scene::{Circle, Shading};

/// One side of an image, which maps its pixels onto the range from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pixels: i32,
    step: f32,
}

impl Axis {
    /// A side that is `pixels` long.
    pub fn new(pixels: usize) -> Self {
        Self {
            pixels: pixels as i32,
            step: 1.0 / pixels as f32,
        }
    }

    /// The side's length in pixels.
    #[inline(always)]
    pub(super) fn pixels(self) -> usize {
        self.pixels as usize
    }

    /// Where the centre of a pixel lies.
    #[inline(always)]
    pub fn center(self, pixel: usize) -> f32 {
        self.step * (pixel as i32 as f32 + 0.5)
    }

    /// The pixels that any part of the stretch within `reach` of `middle` falls on.
    #[inline(always)]
    pub(super) fn touched(self, middle: f32, reach: f32) -> Range<usize> {
        let pixel =
            |point: f32| (point * self.pixels as f32).clamp(0.0, self.pixels as f32) as usize;
        pixel(middle - reach)..self.pixels().min(pixel(middle + reach) + 1)
    }
}

/// The colour of every pixel of row `y` before any circle is drawn.
pub fn background(shading: Shading, y: usize, height: usize) -> [f32; 4] {
    let grey = match shading {
        Shading::Flat => 1.0,
        Shading::Snow => 0.4 + 0.45 * (height - y) as f32 / height as f32,
    };
    [grey, grey, grey, 1.0]
}

/// The square of the distance from the circle's centre to the point (x, y).
#[inline(always)]
pub fn distance_squared(circle: &Circle, x: f32, y: f32) -> f32 {
    let (dx, dy) = (circle.position[0] - x, circle.position[1] - y);
    dx * dx + dy * dy
}

/// Whether the circle covers a point at this squared distance from its centre.
#[inline(always)]
pub fn covers(circle: &Circle, distance_squared: f32) -> bool {
    distance_squared <= circle.radius * circle.radius
}

/// What a circle lays over a pixel that it covers.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    color: [f32; 3],
    alpha: f32,
}

/// How much of what lies behind it a flat-shaded circle hides.
pub(super) const FLAT_ALPHA: f32 = 0.5;

/// A flake's colour at even steps from its centre to its rim.
const FLAKE_COLORS: [[f32; 3]; 5] = [
    [1.0, 1.0, 1.0],
    [1.0, 1.0, 1.0],
    [0.8, 0.9, 1.0],
    [0.8, 0.9, 1.0],
    [0.8, 0.8, 1.0],
];

impl Layer {
    /// The circle's layer at this squared distance from its centre.
    #[inline(always)]
    pub fn of(shading: Shading, circle: &Circle, distance_squared: f32) -> Self {
        match shading {
            Shading::Flat => Self {
                color: circle.color,
                alpha: FLAT_ALPHA,
            },
            Shading::Snow => {
                let t = distance_squared.sqrt() / circle.radius;
                Self {
                    color: flake_color(t),
                    alpha: flake_peak_alpha(circle.position[2]) * (-4.0 * t * t).exp(),
                }
            }
        }
    }

    /// `pixel` with this layer over it. An opaque pixel stays opaque.
    #[inline(always)]
    pub fn over(self, pixel: [f32; 4]) -> [f32; 4] {
        let [red, green, blue] = self.color;
        let color = [red, green, blue, 1.0];
        std::array::from_fn(|i| self.alpha * color[i] + (1.0 - self.alpha) * pixel[i])
    }
}

/// The alpha at the centre of a flake at depth `z`.
#[inline(always)]
pub(super) fn flake_peak_alpha(z: f32) -> f32 {
    0.5 * (0.6 + 0.4 * (1.0 - z)).clamp(0.0, 1.0)
}

/// The colour at `t`, which runs from 0 at a flake's centre to 1 at its rim.
#[inline(always)]
fn flake_color(t: f32) -> [f32; 3] {
    let steps = FLAKE_COLORS.len() - 1;
    let along = t * steps as f32;
    // The rim itself belongs to the last step, as there is no colour beyond it.
    let step = (along as usize).min(steps - 1);
    let weight = along - step as f32;
    std::array::from_fn(|i| {
        (1.0 - weight) * FLAKE_COLORS[step][i] + weight * FLAKE_COLORS[step + 1][i]
    })
}
