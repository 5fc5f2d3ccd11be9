//! The course's score tables.

use exercise::Status;
use tabled::builder::Builder;
use tabled::settings::Style;
use tabled::settings::style::HorizontalLine;

use super::{fraction, points, with_tilde};
use crate::{Outcome, Row};

/// One table for each run of outcomes that share a layout.
pub fn score_tables(outcomes: &[Outcome]) -> Vec<String> {
    outcomes
        .chunk_by(|a, b| a.layout == b.layout)
        .map(table)
        .collect()
}

fn table(outcomes: &[Outcome]) -> String {
    let cells = cells(outcomes);
    let style = Style::ascii().remove_horizontal();
    let rule = HorizontalLine::inherit(Style::ascii());
    let rules = [(1, rule), (cells.count_records() - 1, rule)];
    let table = cells.build().with(style.horizontals(rules)).to_string();
    format!("{} Score Table:\n{table}", outcomes[0].layout.title)
}

/// The headings, a line for each scored row, and the total.
pub(super) fn cells(outcomes: &[Outcome]) -> Builder {
    let layout = outcomes[0].layout;
    let rows: Vec<&Row> = outcomes
        .iter()
        .flat_map(|it| &it.rows)
        .filter(|row| row.is_scored())
        .collect();
    let is_timed = rows.iter().any(|row| row.ms.is_some());
    let names_problems = layout.headings[0] == "Problem";

    let mut table = Builder::new();
    let distances = ["x Tuned", "x Floor"].into_iter().filter(|_| is_timed);
    table.push_record(
        layout
            .headings
            .into_iter()
            .chain(["Score"])
            .chain(distances),
    );
    for row in &rows {
        let name = if names_problems {
            &row.problem
        } else {
            &row.case
        };
        let cells = [
            name.clone(),
            time(row, row.ref_ms),
            own_time(row),
            with_tilde(row.has_estimated_score(), points(row.score)),
        ];
        let distances = [row.tuned_ms, row.floor_ms]
            .map(|other| with_tilde(row.estimated, ratio(row.ms, other)));
        table.push_record(
            cells
                .into_iter()
                .chain(distances.into_iter().filter(|_| is_timed)),
        );
    }
    let total = fraction(
        rows.iter().map(|row| row.score).sum(),
        rows.iter().map(|row| row.max_score).sum(),
    );
    let total = with_tilde(rows.iter().any(|row| row.has_estimated_score()), total);
    table.push_record(["", "", "Total score:", &total]);
    table
}

fn own_time(row: &Row) -> String {
    match row.status {
        _ if row.ms.is_some() => time(row, row.ms),
        Status::Wrong => "(F)".to_owned(),
        Status::Crashed | Status::Timeout | Status::CompileError => format!("(F) {}", row.status),
        status => status.to_string(),
    }
}

fn time(row: &Row, ms: Option<f64>) -> String {
    ms.map_or_else(
        || "-".to_owned(),
        |ms| with_tilde(row.estimated, format!("{ms:.4}")),
    )
}

fn ratio(ms: Option<f64>, other: Option<f64>) -> String {
    let ratio = ms
        .zip(other)
        .map(|(ms, other)| ms / other)
        .filter(|ratio| ratio.is_finite());
    ratio.map_or_else(|| "-".to_owned(), |ratio| format!("{ratio:.1}"))
}
