//! The small cases that find bugs. Their shapes are fixed, and their values come from the seed.

use cpu_ref::scene::{Scene, SceneName, Shading};
use exercise::Case;

use super::scenes::{
    CROWD_SIDE, faint_flakes, flat, huge, many, mixed_radii, off_screen, snow, specks, tiny,
};
use super::{Content, MAX_SIDE, Params};

/// The simplest come first, since a fault is shown in the first case that has it.
pub(crate) fn awkward() -> Vec<Case<Params>> {
    use Content::{Crowd, Later, Made, Named};
    let shapes = [
        ("no-circles", (16, 16), Made(|_| Scene::default())),
        ("one-circle", (16, 16), Made(|rng| flat(rng, 1, 0.2..0.4))),
        ("one-pixel", (1, 1), Made(|rng| flat(rng, 5, 0.8..1.0))),
        ("four-circles", (32, 32), Named(SceneName::Rgby)),
        ("ragged", (37, 37), Made(|rng| flat(rng, 40, 0.05..0.3))),
        ("wide", (75, 21), Made(|rng| flat(rng, 40, 0.05..0.3))),
        ("tall", (19, 70), Made(|rng| flat(rng, 40, 0.05..0.3))),
        ("off-screen", (40, 24), Made(off_screen)),
        ("tiny-circles", (33, 35), Made(tiny)),
        ("specks", (21, 21), Made(specks)),
        ("huge-circles", (48, 34), Made(huge)),
        (
            "no-flakes",
            (5, 23),
            Made(|_| Scene::still(Shading::Snow, [])),
        ),
        (
            "flakes",
            (45, 38),
            Made(|rng| snow(flat(rng, 60, 0.03..0.3))),
        ),
        ("faint-flakes", (18, 17), Made(faint_flakes)),
        ("mixed-radii", (67, 53), Made(mixed_radii)),
        (
            "longest-row",
            (MAX_SIDE, 1),
            Made(|rng| flat(rng, 12, 0.2..0.6)),
        ),
        (
            "longest-column",
            (1, MAX_SIDE),
            Made(|rng| flat(rng, 12, 0.2..0.6)),
        ),
        (
            "bouncingballs-120",
            (40, 40),
            Later(SceneName::BouncingBalls, 120),
        ),
        ("hypnosis-60", (40, 40), Later(SceneName::Hypnosis, 60)),
        ("fireworks-73", (64, 48), Later(SceneName::Fireworks, 73)),
        ("snow-150", (48, 48), Later(SceneName::Snow, 150)),
    ];
    let case = |(name, size, content): (&str, _, _)| {
        Case::new(name, Params { content, size })
            .edge_if(matches!(name, "no-circles" | "no-flakes"))
    };
    let crowds = (2..=12).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]);
    let crowds = crowds.map(|circles| {
        case((
            &format!("tile-of-{circles}"),
            (CROWD_SIDE, CROWD_SIDE),
            Crowd(circles),
        ))
    });
    let many = case(("many-circles", (16, 12), Made(many)));
    // The code that is timed is the optimised code, which no other case runs.
    let optimised = case(("optimised", (200, 150), Made(mixed_radii))).with_bounds_checks_alone();
    shapes
        .into_iter()
        .map(case)
        .chain(crowds)
        .chain([many, optimised])
        .collect()
}
