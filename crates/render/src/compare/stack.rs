//! The circles over one pixel, from which its right colour, and several wrong ones, can be worked out.

use cpu_ref::render::shade::{Axis, Layer, background, covers, distance_squared};
use cpu_ref::scene::{Circle, Shading};

use super::pixel::Pixel;

/// A circle is doubtful at a pixel if its edge passes this near to the pixel's centre.
const EDGE: f64 = 1e-6;
/// This many doubtful circles, from the front, are each taken both ways. Any behind them go together.
const SEPARATE_DOUBTS: usize = 10;

pub(super) struct Stack {
    background: Pixel,
    /// The layers that the serial renderer draws, from the back.
    pub(super) layers: Vec<Layer>,
    /// Those and the near misses, each with whether it is doubtful.
    candidates: Vec<(Layer, bool)>,
}

impl Stack {
    pub(super) fn new(
        shading: Shading,
        circles: impl Iterator<Item = Circle>,
        (x, y): (usize, usize),
        (width, height): (usize, usize),
    ) -> Self {
        let background = background(shading, y.min(height), height);
        let mut stack = Self {
            background,
            layers: Vec::new(),
            candidates: Vec::new(),
        };
        let (x, y) = (Axis::new(width).center(x), Axis::new(height).center(y));
        for circle in circles {
            let distance_squared = distance_squared(&circle, x, y);
            let (covered, doubtful) = (
                covers(&circle, distance_squared),
                edge_passes_by(&circle, x, y),
            );
            if covered || doubtful {
                let layer = Layer::of(
                    shading,
                    &circle,
                    distance_squared.min(circle.radius * circle.radius),
                );
                stack.layers.extend(covered.then_some(layer));
                stack.candidates.push((layer, doubtful));
            }
        }
        stack
    }

    /// The background with these layers over it, in this order.
    pub(super) fn blend<'a>(&self, layers: impl IntoIterator<Item = &'a Layer>) -> Pixel {
        layers
            .into_iter()
            .fold(self.background, |pixel, layer| layer.over(pixel))
    }

    /// The pixel's colour for each way of deciding its doubtful circles.
    pub(super) fn right_answers(&self) -> impl Iterator<Item = Pixel> {
        let doubts = self
            .candidates
            .iter()
            .filter(|(_, doubtful)| *doubtful)
            .count();
        (0..1_u32 << doubts.min(SEPARATE_DOUBTS + 1)).map(move |drawn| {
            let mut doubts_in_front = doubts;
            let chosen = self.candidates.iter().filter(|(_, doubtful)| {
                doubts_in_front -= usize::from(*doubtful);
                !doubtful || drawn >> doubts_in_front.min(SEPARATE_DOUBTS) & 1 == 1
            });
            self.blend(chosen.map(|(layer, _)| layer))
        })
    }
}

fn edge_passes_by(circle: &Circle, x: f32, y: f32) -> bool {
    let dx = f64::from(circle.position[0]) - f64::from(x);
    let dy = f64::from(circle.position[1]) - f64::from(y);
    let radius = f64::from(circle.radius);
    ((radius - EDGE).max(0.0).powi(2)..=(radius + EDGE).powi(2)).contains(&(dx * dx + dy * dy))
}
