//! The roofline: each solution's speed against its operations for each byte, under the card's two limits.

use exercise::Floor;
use gpu_common::Unit;
use gpu_common::model::Demand;
use grader::report::html::table;
use grader::report::with_tilde;
use maud::{Markup, html};

use crate::summary::Summary;

/// The edges of the plot, within a picture of 760 x 400. The names stand to its right.
const LEFT: f64 = 60.0;
const RIGHT: f64 = 620.0;
const TOP: f64 = 15.0;
const BOTTOM: f64 = 355.0;
const LINE_HEIGHT: f64 = 18.0;
const TERA: f64 = 1e12;

const LEGEND: &str = "Further right, a solution does more with each byte that its blocks move to or from global \
    memory. Higher up, it is faster. The flat roof is the card's peak arithmetic, and the slope is what its \
    memory can feed. A point above the slope is being fed by the L2 cache. The simulator counts the bytes.";

struct Point<'a> {
    name: &'a str,
    is_own: bool,
    ms: f64,
    /// Operations for each byte.
    intensity: f64,
    /// In TFLOP/s.
    speed: f64,
}

/// Nothing unless the problem states its arithmetic, and the solution has a time and moves something.
pub(crate) fn section(summary: &Summary) -> Option<Markup> {
    let (floor, run) = (summary.floor?, summary.profile.simulated.as_ref()?);
    let arithmetic = floor.arithmetic?;
    let point = |name, is_own, ms: f64, bytes: f64| {
        let (intensity, speed) = (
            arithmetic.operations / bytes,
            speed(arithmetic.operations, ms),
        );
        (intensity.is_normal() && speed.is_normal()).then_some(Point {
            name,
            is_own,
            ms,
            intensity,
            speed,
        })
    };
    let own_bytes = run.demands.iter().map(Demand::global_bytes).sum();
    let mut points = vec![point("this run", true, summary.ms?, own_bytes)?];
    points.extend(
        summary
            .profile
            .rungs
            .iter()
            .filter_map(|it| point(it.name, false, it.ms, it.bytes)),
    );
    points.sort_by(|a, b| b.speed.total_cmp(&a.speed));

    let unit = match arithmetic.unit {
        Unit::Float => "floats",
        Unit::Tensor => "tensor cores",
    };
    let peak = speed(arithmetic.operations, floor.arithmetic_ms);
    Some(html! {
        h3 { "Roofline" }
        p.quiet { (LEGEND) }
        (chart(&points, &floor, (unit, peak))?)
        (table(&records(&points, peak, summary.is_estimated()), false))
    })
}

fn speed(amount: f64, ms: f64) -> f64 {
    1e3 * amount / ms / TERA
}

fn chart(points: &[Point<'_>], floor: &Floor, (unit, peak): (&str, f64)) -> Option<Markup> {
    let bandwidth = Some(speed(floor.bytes, floor.memory_ms)).filter(|it| it.is_normal())?;
    let ridge = peak / bandwidth;
    let across = Axis::around(
        points
            .iter()
            .map(|it| it.intensity)
            .chain([ridge / 2.0, 2.0 * ridge]),
        LEFT,
        RIGHT,
    );
    let foot = bandwidth * across.least();
    let up = Axis::around(
        points.iter().map(|it| it.speed).chain([foot, peak]),
        BOTTOM,
        TOP,
    );
    let (corner, roof) = (across.place(ridge), up.place(peak));

    let mut last_name = TOP - LINE_HEIGHT;
    let mut place_name = |y: f64| {
        last_name = y.max(last_name + LINE_HEIGHT);
        last_name
    };
    Some(html! {
        svg.roofline viewBox="0 0 760 400" role="img" aria-label="The roofline. The table below has its figures." {
            @for (value, x) in across.ticks() {
                path.rule d=(format!("M{x} {TOP}V{BOTTOM}")) {}
                text x=(x) y=(BOTTOM + LINE_HEIGHT) text-anchor="middle" { (value) }
            }
            @for (value, y) in up.ticks() {
                path.rule d=(format!("M{LEFT} {y}H{RIGHT}")) {}
                text x=(LEFT - 6.0) y=(y) text-anchor="end" { (value) }
            }
            text x=((LEFT + RIGHT) / 2.0) y="392" text-anchor="middle" { "operations for each byte" }
            text transform="translate(9 185) rotate(-90)" text-anchor="middle" { "TFLOP/s" }
            path.roof d=(format!("M{LEFT} {}L{corner} {roof}H{RIGHT}", up.place(foot))) {}
            text x=(corner) y=(roof - 10.0) text-anchor="middle" {
                (format!("memory: {bandwidth:.2} TB/s; {unit}: {peak:.0} TFLOP/s"))
            }
            @for point in points {
                @let (x, y) = (across.place(point.intensity), up.place(point.speed));
                @let name_y = place_name(y);
                g.own[point.is_own] {
                    path.leader d=(format!("M{x} {y}H{RIGHT}L{} {name_y}", RIGHT + 16.0)) {}
                    circle cx=(x) cy=(y) r="5" {}
                    text x=(RIGHT + 20.0) y=(name_y) { (point.name) }
                }
            }
        }
    })
}

fn records(points: &[Point<'_>], peak: f64, is_estimated: bool) -> Vec<Vec<String>> {
    let headings = [
        "Solution",
        "Time (ms)",
        "Operations a byte",
        "TFLOP/s",
        "Of the peak",
    ];
    let record = |it: &Point<'_>| {
        vec![
            it.name.to_owned(),
            with_tilde(is_estimated, format!("{:.4}", it.ms)),
            format!("{:.2}", it.intensity),
            with_tilde(is_estimated, format!("{:.2}", it.speed)),
            with_tilde(is_estimated, format!("{:.1}%", 100.0 * it.speed / peak)),
        ]
    };
    std::iter::once(headings.map(str::to_owned).to_vec())
        .chain(points.iter().map(record))
        .collect()
}

/// A logarithmic axis, from one power of ten to another.
struct Axis {
    powers: [i32; 2],
    ends: [f64; 2],
}

impl Axis {
    /// The shortest that has all the values well inside it.
    fn around(values: impl Iterator<Item = f64> + Clone, from: f64, to: f64) -> Self {
        let powers = values.map(f64::log10);
        let (least, most) = (
            powers.clone().fold(f64::MAX, f64::min),
            powers.fold(f64::MIN, f64::max),
        );
        Self {
            powers: [(least - 0.05).floor() as i32, (most + 0.05).ceil() as i32],
            ends: [from, to],
        }
    }

    fn least(&self) -> f64 {
        10_f64.powi(self.powers[0])
    }

    fn place(&self, value: f64) -> f64 {
        let ([least, most], [from, to]) = (self.powers.map(f64::from), self.ends);
        (from + (to - from) * (value.log10() - least) / (most - least)).round()
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, f64)> {
        let values = (self.powers[0]..=self.powers[1]).map(|power| 10_f64.powi(power));
        values.map(|value| (value, self.place(value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_spans_whole_powers_of_ten() {
        let axis = Axis::around([0.25, 20.0].into_iter(), 300.0, 0.0);
        assert_eq!(
            Vec::from_iter(axis.ticks()),
            [(0.1, 300.0), (1.0, 200.0), (10.0, 100.0), (100.0, 0.0)]
        );
        assert_eq!(axis.place(20.0), 70.0);
    }
}
