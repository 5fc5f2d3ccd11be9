//! Draws the estimates against the measured times, as SVG: times on the left, ratios on the right.

use super::record::is_held_out;
use super::summary::{CLOSE, Comparison};

/// The side of a panel, and the room around it.
const SIDE: f64 = 360.0;
const MARGIN: f64 = 62.0;

/// Each kind of point, with its colour.
const SERIES: [(&str, &str); 4] = [
    ("renderers", "#0072b2"),
    ("scan, find_repeats", "#009e73"),
    ("warm-ups, saxpy", "#777777"),
    ("held out", "#d55e00"),
];

pub(super) fn draw(rows: &[Comparison], card: &str) -> String {
    let times = rows
        .iter()
        .map(|row| (series(row), [row.timed.ms, row.estimate.run.ms]));
    let ratios = rows
        .iter()
        .filter(|row| row.is_evidence())
        .map(|row| (series(row), row.ratios));
    let panels = [
        panel(0.0, "time, ms", times.collect()),
        panel(SIDE + MARGIN, "T / T_ref", ratios.collect()),
    ]
    .concat();
    let legend = SERIES.iter().enumerate().map(|(index, (name, _))| {
        let (x, y) = (MARGIN + 20.0, MARGIN + 20.0 * (index + 1) as f64);
        point(index, x, y)
            + &format!(
                "<text x='{}' y='{}' text-anchor='start'>{name}</text>\n",
                x + 10.0,
                y + 4.0
            )
    });
    let (width, height) = (2.0 * SIDE + 2.5 * MARGIN, SIDE + 2.0 * MARGIN);
    let card = card.replace('&', "&amp;").replace('<', "&lt;");
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' width='{width}' \
         font-family='sans-serif' font-size='13' text-anchor='middle'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='50%' y='34' font-size='15'>Estimated against measured on {card}; the band is a factor of {CLOSE}</text>\n\
         {panels}{}</svg>\n",
        legend.collect::<String>()
    )
}

fn series(row: &Comparison) -> usize {
    match row.timed.problem.as_str() {
        _ if is_held_out(&row.timed.solution) => 3,
        "render" => 0,
        "scan" | "find_repeats" => 1,
        _ => 2,
    }
}

/// A square plot with logarithmic axes. Each point is a series, a measurement and an estimate.
fn panel(shift: f64, quantity: &str, points: Vec<(usize, [f64; 2])>) -> String {
    let decades = || points.iter().flat_map(|(_, values)| values.map(f64::log10));
    let (low, high) = (
        decades().fold(-1.0, f64::min).floor(),
        decades().fold(1.0, f64::max).ceil(),
    );
    let along = |decade: f64| SIDE * (decade - low) / (high - low);
    let (left, bottom, band) = (MARGIN + shift, MARGIN + SIDE, along(low + CLOSE.log10()));

    let mut svg = format!(
        "<path d='M{left} {bottom}h{band:.1}L{right} {:.1}V{MARGIN}h-{band:.1}L{left} {:.1}z' fill='#e8e8e8'/>\n\
         <path d='M{left} {bottom}L{right} {MARGIN}H{left}V{bottom}H{right}V{MARGIN}' fill='none' stroke='#999'/>\n\
         <text x='{}' y='{}'>measured {quantity}</text>\n\
         <text transform='translate({} {}) rotate(-90)'>estimated {quantity}</text>\n",
        MARGIN + band,
        bottom - band,
        left + SIDE / 2.0,
        bottom + 40.0,
        left - 42.0,
        bottom - SIDE / 2.0,
        right = left + SIDE,
    );
    for decade in low as i32..=high as i32 {
        let (at, label) = (along(decade.into()), 10_f64.powi(decade));
        svg += &format!(
            "<text x='{:.1}' y='{}'>{label}</text>",
            left + at,
            bottom + 18.0
        );
        svg += &format!(
            "<text x='{}' y='{:.1}' text-anchor='end'>{label}</text>\n",
            left - 5.0,
            bottom - at + 4.0
        );
    }
    for &(series, [measured, estimated]) in &points {
        svg += &point(
            series,
            left + along(measured.log10()),
            bottom - along(estimated.log10()),
        );
    }
    svg
}

/// Held-out points are rings, so that they stand apart without their colour.
fn point(series: usize, x: f64, y: f64) -> String {
    let color = SERIES[series].1;
    match series {
        3 => format!(
            "<circle cx='{x:.1}' cy='{y:.1}' r='4' fill='none' stroke='{color}' stroke-width='1.5'/>\n"
        ),
        _ => format!("<circle cx='{x:.1}' cy='{y:.1}' r='3' fill='{color}' fill-opacity='.7'/>\n"),
    }
}
