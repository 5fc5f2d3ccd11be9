//! The floor: the bytes that no right renderer can avoid moving.
//!
//! It must store every pixel. It need not read a circle that lies hidden, but it cannot know that one
//! does until the circles in front have made the whole picture opaque. Until then the next circle
//! might show, so its position and radius must be read. Colours are left out: they are needed only
//! for the circles that do show, and snow has none.

use crate::Frame;

/// No layer stops more than half the light. Behind fewer than this many, a circle can change a
/// pixel by 2⁻⁹, which is more than the comparison forgives.
const OPAQUE_LAYERS: u64 = 9;

const PIXEL_BYTES: u64 = size_of::<[f32; 4]>() as u64;
/// A position and a radius. The depth counts, since it shares its sector with an x or a y.
const CIRCLE_BYTES: u64 = size_of::<([f32; 3], f32)>() as u64;

pub(crate) fn least_traffic(frame: &Frame) -> u64 {
    let pixels = (frame.width * frame.height) as u64;
    let scene = frame.advanced();
    // While the layers number fewer than OPAQUE_LAYERS for each pixel, some pixel has fewer.
    let (mut circles, mut layers) = (0, 0);
    for (&[x, y, _], &radius) in scene.position.iter().zip(&scene.radius).rev() {
        if layers >= OPAQUE_LAYERS * pixels {
            break;
        }
        circles += 1;
        layers += centers_near(x, radius, frame.width) * centers_near(y, radius, frame.height);
    }
    pixels * PIXEL_BYTES + circles * CIRCLE_BYTES
}

/// How many of a side's pixels have their centres within `radius` of `at`. Rounding may count one
/// too many, which only lowers the floor.
fn centers_near(at: f32, radius: f32, side: usize) -> u64 {
    let reach = radius.abs() + 1e-6;
    let centers_below = |edge: f32| ((edge * side as f32 + 0.5) as u64).min(side as u64);
    centers_below(at + reach).saturating_sub(centers_below(at - reach))
}

#[cfg(test)]
mod tests {
    use cpu_ref::scene::{Circle, Scene, Shading};
    use exercise::Problem;
    use exercise::random::Rng;

    use super::*;
    use crate::Render;

    fn frame_of(circles: impl Iterator<Item = Circle>) -> Frame {
        Frame {
            scene: Scene::still(Shading::Flat, circles),
            width: 16,
            height: 12,
        }
    }

    fn circles_counted(frame: &Frame) -> usize {
        (least_traffic(frame) as usize - 16 * 12 * 16) / 16
    }

    #[test]
    fn circles_count_until_they_could_hide_the_rest() {
        let alike = |radius| (0..1000).map(move |_| Circle::new([0.5; 3], radius, [0.0; 3]));
        assert_eq!(circles_counted(&frame_of(alike(2.0))), 9);
        assert_eq!(circles_counted(&frame_of(alike(0.01))), 1000);
    }

    /// So a renderer that had not read that circle would be wrong on one of the two scenes.
    #[test]
    fn the_deepest_circle_that_counts_can_change_the_verdict() {
        for seed in 0..20 {
            let mut rng = Rng::with_seed(seed);
            let radius = 0.05 + 2.0 * rng.f32().powi(2);
            let circle = |_| Circle::new([rng.f32(), rng.f32(), 0.0], radius, [0.0; 3]);
            let frame = frame_of((0..300).map(circle));
            let deepest = 300 - circles_counted(&frame);
            let [dark, light] = [0.0, 1.0].map(|grey| {
                let mut frame = frame.clone();
                frame.scene.radius[deepest] = 2.0;
                frame.scene.color[deepest] = [grey; 3];
                frame
            });
            let [expected, actual] = [&dark, &light].map(Render::expected);
            assert!(
                Render::compare(&dark, &expected, &actual).is_err(),
                "{seed}"
            );
        }
    }
}
