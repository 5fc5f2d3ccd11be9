//! One comparison, and the tables that show them.

use serde::Serialize;
use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Style};

/// A tuned solution's time on one case, beside its peer's. What does not apply is `None`.
#[derive(Debug, Default, Serialize)]
pub struct Row {
    pub(super) problem: &'static str,
    pub(super) case: &'static str,
    pub(super) ms: f64,
    pub(super) peer: &'static str,
    pub(super) peer_ms: f64,
    /// The time it takes just to move the case's bytes.
    pub(super) copy_ms: Option<f64>,
    /// The time it takes to bring a result to the host, which neither `ms` nor `peer_ms` includes.
    pub(super) read_back_ms: Option<f64>,
    /// The time that we hold ourselves to.
    pub(super) target_ms: Option<f64>,
    /// The time that we would like.
    pub(super) goal_ms: Option<f64>,
    /// The renderer's time with no early stop.
    pub(super) every_layer_ms: Option<f64>,
    /// The renderer's largest error in any channel of any pixel.
    pub(super) largest_error: Option<f32>,
}

/// A column's heading, and how to fill it.
type Column = (&'static str, fn(&Row) -> String);

const ARRAY_COLUMNS: &[Column] = &[
    ("Problem", |row| row.problem.to_owned()),
    ("Case", |row| row.case.to_owned()),
    ("Tuned", |row| ms(row.ms)),
    ("Peer", |row| row.peer.to_owned()),
    ("Its time", |row| ms(row.peer_ms)),
    ("Speed-up", |row| format!("{:.2}x", row.peer_ms / row.ms)),
    ("Of a copy", |row| {
        or_blank(row.copy_ms, |copy| format!("{:.0}%", 100.0 * copy / row.ms))
    }),
    ("Read back", |row| or_blank(row.read_back_ms, ms)),
];

const SCENE_COLUMNS: &[Column] = &[
    ("Scene", |row| row.case.to_owned()),
    ("Tuned", |row| ms(row.ms)),
    ("Largest error", |row| {
        or_blank(row.largest_error, |error| format!("{error:.1e}"))
    }),
    ("Every layer", |row| or_blank(row.every_layer_ms, ms)),
    ("Reference", |row| ms(row.peer_ms)),
    ("Speed-up", |row| format!("{:.1}x", row.peer_ms / row.ms)),
];

const ARRAY_NOTE: &str = "Times are medians in ms, by events from a cold L2; with transfers, by the host's clock.\n\
    \"Of a copy\" is our speed over that of just copying as many bytes; with transfers, of the upload alone.\n\
    \"Read back\" is what returning a count to the host adds, by the host's clock. Neither time includes it.";

const SCENE_NOTE: &str = "Times are medians in ms a frame, by the host's clock from a cold L2.\n\
    Tuned stops drawing a pixel once no more than 2^-16 of the light gets through; \"every layer\" does not.";

/// A table of the array problems and one of the scenes, as Markdown. An empty one is left out.
pub fn tables(rows: &[Row]) -> String {
    let (scenes, arrays): (Vec<&Row>, Vec<&Row>) =
        rows.iter().partition(|row| row.problem == "render");
    [
        (arrays, ARRAY_COLUMNS, ARRAY_NOTE),
        (scenes, SCENE_COLUMNS, SCENE_NOTE),
    ]
    .into_iter()
    .filter(|(rows, ..)| !rows.is_empty())
    .map(|(rows, columns, note)| format!("{}\n\n{note}", table(&rows, columns)))
    .collect::<Vec<_>>()
    .join("\n\n")
}

fn table(rows: &[&Row], columns: &[Column]) -> String {
    let mut table = Builder::new();
    table.push_record(columns.iter().map(|(heading, _)| *heading));
    for row in rows {
        table.push_record(columns.iter().map(|(_, cell)| cell(row)));
    }
    table
        .build()
        .with(Style::markdown())
        .modify(Columns::new(1..), Alignment::right())
        .to_string()
}

fn ms(time: f64) -> String {
    format!("{time:.4}")
}

fn or_blank<T>(value: Option<T>, show: impl Fn(T) -> String) -> String {
    value.map(show).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_are_in_the_json_alone() {
        let row = Row {
            read_back_ms: Some(0.25),
            target_ms: Some(7.0),
            goal_ms: Some(8.0),
            ..Row::default()
        };
        let json = serde_json::json!(row);
        assert!(json["target_ms"] == 7.0 && json["goal_ms"] == 8.0, "{json}");
        let text = tables(&[row]);
        assert!(text.contains(" 0.2500 "), "{text}");
        assert!(!text.contains("7.0") && !text.contains("8.0"), "{text}");
    }

    #[test]
    fn ratios_say_how_much_faster_ours_is() {
        let row = Row {
            problem: "scan",
            ms: 2.0,
            peer_ms: 3.0,
            copy_ms: Some(1.5),
            ..Row::default()
        };
        let text = tables(&[row]);
        assert!(text.contains(" 1.50x ") && text.contains(" 75% "), "{text}");
        assert!(!text.contains("Scene"));
    }
}
