//! Cuts a scene down to what the simulator can check in a moment, keeping its character.

use cpu_ref::scene::{Animation, Circle, Scene};

/// The side of a scored image.
pub(super) const SCORED_SIDE: usize = 1024;

/// The width and height of a miniature: several tiles, for any likely tile.
pub(super) const SIDE: usize = 64;
/// Several batches, for any likely batch.
const MOST_CIRCLES: usize = 1500;
/// In pixels. Smaller circles would hardly overlap, or cross from one tile to the next.
const WANTED_RADIUS: f32 = 4.0;

/// The middle of a scene, enlarged until its circles are a few pixels wide, but never past their scored size.
pub(super) fn close_up(scene: Scene) -> Scene {
    if scene.animation != Animation::Still {
        return thinned(scene);
    }
    let mean_radius = scene.radius.iter().copied().map(f64::from).sum::<f64>() / scene.len() as f64;
    let zoom =
        (WANTED_RADIUS / SIDE as f32 / mean_radius as f32).clamp(1.0, (SCORED_SIDE / SIDE) as f32);
    let enlarge = |circle: Circle| {
        let [x, y, z] = circle.position;
        let position = [0.5 + (x - 0.5) * zoom, 0.5 + (y - 0.5) * zoom, z];
        Circle {
            position,
            radius: circle.radius * zoom,
            ..circle
        }
    };
    let in_view = |circle: &Circle| {
        circle.position[..2]
            .iter()
            .all(|at| (at - 0.5).abs() < 0.5 + circle.radius)
    };
    thinned(Scene::still(
        scene.shading,
        scene.circles().map(enlarge).filter(in_view),
    ))
}

/// At most [`MOST_CIRCLES`] of a scene's circles, taken evenly from its back to its front.
pub(super) fn thinned(scene: Scene) -> Scene {
    let kept = scene.len().min(MOST_CIRCLES);
    let few = Scene::still(
        scene.shading,
        (0..kept).map(|i| scene.circle(i * scene.len() / kept)),
    );
    Scene {
        animation: scene.animation,
        ..few
    }
}
