//! The tuned renderer beside the reference: on the scored scenes, and on others far from them.

use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_ref::scene::{Circle, Scene, Shading};
use exercise::random::Rng;
use exercise::{Exercise, Problem, Program, REFERENCE, TUNED, Timing, Trial};
use gpu_common::{Clock, Device, Error};
use render::{Frame, Render};

use super::row::Row;

pub(super) fn compare(card: &Device, seed: u32) -> Result<Vec<Row>> {
    let bench = Bench::load(card)?;
    let built_in = |name| {
        let params = Render::scored_case(name).map_err(Error::Setup)?;
        bench.row(name, &Render::input(&params, seed))
    };

    let mut rows = Vec::new();
    for (name, target_ms, goal_ms) in SCORED {
        rows.push(Row {
            target_ms: Some(target_ms),
            goal_ms,
            ..built_in(name)?
        });
    }
    rows.push(together(&rows));

    let never_slower = |row: Row| Row {
        target_ms: Some(row.peer_ms),
        ..row
    };
    for name in ["littlebig", "rand100k@4096"] {
        rows.push(never_slower(built_in(name)?));
    }
    for (name, circles, place) in MADE_UP {
        let row = bench.row(name, &made_up(circles, place, seed))?;
        rows.push(match name {
            CORNER => Row {
                target_ms: Some(1.0),
                goal_ms: Some(0.3),
                ..row
            },
            _ => never_slower(row),
        });
    }
    Ok(rows)
}

/// Each scene's target and goal on an H100, in ms. Where there is no goal, the target is the best
/// time among eight public solutions of the course.
const SCORED: [(&str, f64, Option<f64>); 8] = [
    ("rgb", 0.033, None),
    ("rand10k", 0.279, None),
    ("rand100k", 1.47, None),
    ("pattern", 0.048, None),
    ("snowsingle", 0.10, Some(0.04)),
    ("biglittle", 1.95, None),
    ("rand1M", 0.10, Some(0.05)),
    ("micro2M", 0.13, Some(0.08)),
];

fn together(rows: &[Row]) -> Row {
    Row {
        problem: "render",
        case: "the eight together",
        ms: rows.iter().map(|row| row.ms).sum(),
        peer: REFERENCE,
        peer_ms: rows.iter().map(|row| row.peer_ms).sum(),
        target_ms: Some(0.37),
        goal_ms: Some(0.28),
        every_layer_ms: rows.iter().map(|row| row.every_layer_ms).sum(),
        largest_error: rows
            .iter()
            .filter_map(|row| row.largest_error)
            .reduce(f32::max),
        ..Row::default()
    }
}

/// Draws a circle's x, y and radius.
type Place = fn(&mut Rng) -> [f32; 3];

const CORNER: &str = "1M in a corner";

const MADE_UP: [(&str, usize, Place); 3] = [
    (CORNER, 1_000_000, |rng| {
        [
            0.02 * rng.f32(),
            0.02 * rng.f32(),
            0.001 + 0.004 * rng.f32(),
        ]
    }),
    // Most are smaller than a pixel, and a few as large as the picture.
    ("1M of mixed radii", 1_000_000, |rng| {
        [rng.f32(), rng.f32(), 0.0002 / (rng.f32() + 1e-7).sqrt()]
    }),
    ("10M small", 10_000_000, |rng| {
        [rng.f32(), rng.f32(), 0.0002 + 0.0008 * rng.f32()]
    }),
];

fn made_up(circles: usize, place: Place, seed: u32) -> Frame {
    let rng = &mut Rng::with_seed(seed.into());
    let circle = |_| {
        let [x, y, radius] = place(rng);
        Circle::new([x, y, 0.0], radius, [rng.f32(), rng.f32(), rng.f32()])
    };
    Frame {
        scene: Scene::still(Shading::Flat, (0..circles).map(circle)),
        width: 1024,
        height: 1024,
    }
}

/// The three renderers, loaded.
struct Bench<'a> {
    card: &'a Device,
    reference: Program<Render>,
    every_layer: Program<Render>,
    tuned: Program<Render>,
}

impl<'a> Bench<'a> {
    fn load(card: &'a Device) -> Result<Self> {
        let load = |name| Program::load(&Render, card, &(&Render as &dyn Exercise).entry(name)?);
        Ok(Self {
            card,
            reference: load(REFERENCE)?,
            every_layer: load("every-layer")?,
            tuned: load(TUNED)?,
        })
    }

    fn row(&self, case: &'static str, frame: &Frame) -> Result<Row> {
        eprintln!("Timing render {case}");
        let trial = &mut Trial::new(&Render, self.card, frame)?;
        let peer_ms = time_and_check(trial, &self.reference, case)?;
        let every_layer_ms = time_and_check(trial, &self.every_layer, case)?;
        let ms = time_and_check(trial, &self.tuned, case)?;
        let image = Render::output(self.card, trial.args())?;
        Ok(Row {
            problem: "render",
            case,
            ms,
            peer: REFERENCE,
            peer_ms,
            every_layer_ms: Some(every_layer_ms),
            largest_error: Some(render::largest_error(trial.expected()?, &image)),
            ..Row::default()
        })
    }
}

fn time_and_check(
    trial: &mut Trial<'_, Render>,
    program: &Program<Render>,
    case: &str,
) -> Result<f64> {
    let is_slow = trial.time(program, Clock::Host)? > Duration::from_millis(25);
    let timing = Timing::repeat(if is_slow { 3 } else { 21 }, || {
        trial.time(program, Clock::Host)
    })?;
    let verdict = trial.judge(Ok(()))?;
    let faults: Vec<String> = verdict
        .diagnostics
        .iter()
        .map(ToString::to_string)
        .collect();
    ensure!(
        verdict.is_correct(),
        "a renderer failed on {case}:\n{}",
        faults.join("\n")
    );
    Ok(timing.ms)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_targets_cover_just_the_scored_scenes() {
        assert_eq!(SCORED.map(|(name, ..)| name), Render::INFO.scored_cases);
    }
}
