//! The scenes that are made for the awkward cases.

use std::ops::Range;

use cpu_ref::scene::{Circle, Scene, Shading};
use exercise::random::Rng;

fn within(rng: &mut Rng, range: Range<f32>) -> f32 {
    range.start + (range.end - range.start) * rng.f32()
}

/// Its depth is random, so a renderer that sorts by depth is wrong.
fn circle_at(rng: &mut Rng, x: f32, y: f32, radius: f32) -> Circle {
    Circle::new(
        [x, y, rng.f32()],
        radius,
        [(); 3].map(|()| within(rng, 0.0..1.2)),
    )
}

fn anywhere(rng: &mut Rng, radii: Range<f32>) -> Circle {
    let (x, y, radius) = (rng.f32(), rng.f32(), within(rng, radii));
    circle_at(rng, x, y, radius)
}

/// A circle whose centre lies this far from the image's, in any direction.
fn at_distance(rng: &mut Rng, distance: f32, radius: f32) -> Circle {
    let (sin, cos) = within(rng, 0.0..std::f32::consts::TAU).sin_cos();
    circle_at(rng, 0.5 + distance * cos, 0.5 + distance * sin, radius)
}

fn scene_of(count: usize, circle: impl FnMut(usize) -> Circle) -> Scene {
    Scene::still(Shading::Flat, (0..count).map(circle))
}

pub(super) fn flat(rng: &mut Rng, count: usize, radii: Range<f32>) -> Scene {
    scene_of(count, |_| anywhere(rng, radii.clone()))
}

pub(super) fn snow(scene: Scene) -> Scene {
    Scene {
        shading: Shading::Snow,
        ..scene
    }
}

/// Beyond each edge and corner: circles that reach in, that just fail to, and that are far away.
pub(super) fn off_screen(rng: &mut Rng) -> Scene {
    let mut scene = Scene::default();
    for gap in [0.1, 0.27, 3.0, 500.0] {
        let places = [-gap, within(rng, 0.2..0.8), 1.0 + gap];
        for (x, y) in itertools::iproduct!(places, places) {
            scene.push(circle_at(rng, x, y, 0.25));
        }
    }
    scene
}

/// Circles far smaller than a pixel. Every other one sits on a pixel's centre, and so must be drawn.
pub(super) fn tiny(rng: &mut Rng) -> Scene {
    scene_of(300, |i| {
        let (x, y) = (
            (f32::from(rng.u8(..33)) + 0.5) / 33.0,
            (f32::from(rng.u8(..35)) + 0.5) / 35.0,
        );
        if i % 2 == 0 {
            circle_at(rng, x, y, 1e-4)
        } else {
            anywhere(rng, 1e-5..0.01)
        }
    })
}

/// The smallest circles that must be drawn, each on a pixel's centre. They are still wider than the
/// margin within which a miss at a circle's edge is forgiven.
pub(super) fn specks(rng: &mut Rng) -> Scene {
    scene_of(40, |i| {
        let [x, y] = [(); 2].map(|()| (f32::from(rng.u8(..21)) + 0.5) / 21.0);
        circle_at(rng, x, y, [2e-5, 4e-6][i % 2])
    })
}

/// Circles larger than the image: some hold all of it, and the edges of the others cross it.
pub(super) fn huge(rng: &mut Rng) -> Scene {
    scene_of(8, |i| {
        let radius = within(rng, 1.0..3.0);
        if i % 3 == 0 {
            at_distance(rng, 0.1, 30.0 * radius)
        } else {
            at_distance(rng, radius, radius)
        }
    })
}

/// Only the rims of these flakes are in view. They hide so little that the hundredth from the front still shows.
pub(super) fn faint_flakes(rng: &mut Rng) -> Scene {
    snow(scene_of(150, |_| at_distance(rng, 7.0, 8.0)))
}

pub(super) fn mixed_radii(rng: &mut Rng) -> Scene {
    scene_of(700, |i| {
        anywhere(rng, if i % 50 == 7 { 0.2..0.7 } else { 0.002..0.04 })
    })
}

/// More circles than 16 bits can number, of which a few from all through the array are in view.
pub(super) fn many(rng: &mut Rng) -> Scene {
    scene_of(66_001, |i| {
        if i % 400 == 0 {
            anywhere(rng, 0.06..0.12)
        } else {
            at_distance(rng, 2.0, 0.1)
        }
    })
}

pub(super) const CROWD_SIDE: usize = 16;

/// `count` circles of one pixel each, within the 8 × 8 pixels of a corner, and so within any likely tile.
///
/// Only a pixel's last few circles can be seen. So each pixel takes a run of consecutive circles that
/// ends just after a round number, where a batch ends or a list fills up.
pub(super) fn crowd(rng: &mut Rng, count: usize) -> Scene {
    let run = (count / 128 + 1).next_power_of_two().max(4);
    let center = |pixel: usize| (pixel as f32 + 0.5) / CROWD_SIDE as f32;
    scene_of(count, |i| {
        let pixel = ((i + run - 2) / run).min(63);
        circle_at(
            rng,
            center(pixel % 8),
            center(pixel / 8),
            0.4 / CROWD_SIDE as f32,
        )
    })
}
