//! The tuned renderer's paths that the graded cases are too small to reach, on the simulator.

use cpu_ref::scene::{Circle, Scene, Shading};
use exercise::random::Rng;
use exercise::{Exercise, Problem, Program, TUNED, Trial};
use gpu_common::{Device, Simulation};
use render::{Frame, Render};

/// Draws with every check on, and gives the largest error in any channel.
fn largest_error(solution: &str, frame: &Frame) -> f32 {
    let device = Device::simulator(Simulation::CHECKED);
    let entry = (&Render as &dyn Exercise).entry(solution).unwrap();
    let program = Program::load(&Render, &device, &entry).unwrap();
    let mut trial = Trial::new(&Render, &device, frame).unwrap();
    let outcome = trial.run(&program);
    let verdict = trial.judge(outcome).unwrap();
    assert!(
        verdict.is_correct() && verdict.diagnostics.is_empty(),
        "{verdict:#?}"
    );
    render::largest_error(
        &Render::expected(frame),
        &Render::output(&device, trial.args()).unwrap(),
    )
}

/// Circles of mixed sizes, of which about `in_view` lie in the picture and the rest far outside it.
fn scattered(seed: u64, shading: Shading, circles: usize, in_view: usize, radius: f32) -> Scene {
    let mut rng = Rng::with_seed(seed);
    let circle = |_| {
        let x = rng.f32()
            + if rng.usize(..circles) < in_view {
                0.0
            } else {
                5.0
            };
        let position = [x, rng.f32(), rng.f32()];
        Circle::new(
            position,
            radius * (0.1 + rng.f32()),
            [rng.f32(), rng.f32(), rng.f32()],
        )
    };
    Scene::still(shading, (0..circles).map(circle))
}

const HIDDEN: f32 = 1.0 / 65536.0;
const ROUNDING: f32 = 3e-6;

/// Enough circles for large bins, and for more than one round of their masks.
const VERY_MANY: usize = 270_001;

#[test]
fn small_circles_are_drawn_in_order_from_several_batches_of_copies() {
    for (seed, shading) in [(1, Shading::Flat), (2, Shading::Snow)] {
        let frame = Frame {
            scene: scattered(seed, shading, VERY_MANY, 4000, 0.02),
            width: 67,
            height: 70,
        };
        assert!(largest_error(TUNED, &frame) <= HIDDEN + ROUNDING);
    }
}

/// A knot of circles, too tight to sort, keeps its bins' blocks at work until they hand over. The
/// rest lie behind it, all through the slices, and overlap, so the order of the slices shows.
#[test]
fn crowded_bins_are_drawn_in_slices() {
    for (seed, shading) in [(5, Shading::Flat), (6, Shading::Snow)] {
        let mut scene = scattered(seed, shading, VERY_MANY, 2000, 0.02);
        for circle in VERY_MANY - 16_000..VERY_MANY {
            scene.position[circle] = [64.0 / 330.0, 0.5, 0.0];
            scene.radius[circle] = 0.01;
        }
        let frame = Frame {
            scene,
            width: 330,
            height: 257,
        };
        assert!(largest_error(TUNED, &frame) <= HIDDEN + ROUNDING);
    }
}

#[test]
fn few_circles_fill_several_batches_with_no_masks() {
    let frame = Frame {
        scene: scattered(7, Shading::Flat, 2048, 1500, 0.04),
        width: 40,
        height: 33,
    };
    assert!(largest_error(TUNED, &frame) <= HIDDEN + ROUNDING);
}

#[test]
fn a_grid_of_more_than_32_lines_is_marked_in_full() {
    let frame = Frame {
        scene: scattered(3, Shading::Flat, 70_000, 300, 0.2),
        width: 1100,
        height: 5,
    };
    assert!(largest_error(TUNED, &frame) <= HIDDEN + ROUNDING);
}

#[test]
fn stopping_early_costs_only_the_hidden_light_and_can_be_turned_off() {
    let frame = Frame {
        scene: scattered(4, Shading::Flat, 600, 600, 0.5),
        width: 40,
        height: 33,
    };
    assert!((ROUNDING..=HIDDEN + ROUNDING).contains(&largest_error(TUNED, &frame)));
    assert!(largest_error("every-layer", &frame) < ROUNDING);
}
