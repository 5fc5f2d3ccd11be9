//! Puts outcomes into words, tables, pages and JSON. Nothing here prints.

mod failures;
pub mod html;
mod printed;
mod tables;

use exercise::Status;
use serde::{Deserialize, Serialize};

pub use failures::{Replay, add_lead, explain};
pub use printed::printed;
pub use tables::score_tables;

use crate::{Outcome, Row};

const FORMAT: u32 = 1;

/// A whole run's results, as `--json` prints them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this layout.
    pub format: u32,
    /// The card's name, or `simulator`.
    pub device: String,
    /// The seed of the inputs.
    pub seed: u32,
    /// Every problem's rows.
    pub rows: Vec<Row>,
    /// The sum of the rows' scores, if every row has one.
    pub score: Option<f64>,
    /// The sum of the points on offer.
    pub max_score: Option<f64>,
}

impl Report {
    /// Gathers the rows of `outcomes`.
    pub fn new(device: &str, seed: u32, outcomes: &[Outcome]) -> Self {
        let rows: Vec<Row> = outcomes
            .iter()
            .flat_map(|outcome| outcome.rows.clone())
            .collect();
        let score = rows.iter().map(|row| row.score).sum();
        let max_score = rows.iter().map(|row| row.max_score).sum();
        Self {
            format: FORMAT,
            device: device.to_owned(),
            seed,
            rows,
            score,
            max_score,
        }
    }

    /// Whether any of the score rests on an estimated time.
    pub fn is_estimated(&self) -> bool {
        self.rows.iter().any(Row::has_estimated_score)
    }

    /// The scored rows, as the course's scripts print them after their `GRADING_TOKEN`. Those of
    /// the `counted` problems also give their case under the name that its scan script uses.
    pub fn course_json(&self, counted: &[&str]) -> serde_json::Value {
        let row = |row: &Row| {
            let mut json = serde_json::json!({
                "scene": row.case,
                "correct": row.status == Status::Correct,
                "ref_time": row.ref_ms,
                "stu_time": row.ms,
                "score": row.score,
            });
            if counted.contains(&row.problem.as_str()) {
                json["element_count"] = row.case.as_str().into();
            }
            if row.estimated {
                json["estimated"] = true.into();
            }
            json
        };
        self.rows
            .iter()
            .filter(|it| it.is_scored())
            .map(row)
            .collect()
    }
}

/// One line on how a problem did.
pub fn summary(outcome: &Outcome) -> String {
    let (problem, cases) = (outcome.problem, outcome.checked.len());
    let forgiven = outcome.checked.iter().filter(|it| it.verdict.is_forgiven);
    let forgiven: Vec<&str> = forgiven.map(|it| it.case.as_str()).collect();
    match outcome.failures().next().map(|first| first.verdict.status) {
        None if !forgiven.is_empty() => {
            format!(
                "{problem}: correct, with a warning on {}",
                forgiven.join(" and ")
            )
        }
        None if cases == 1 => format!("{problem}: correct on case {}", outcome.checked[0].case),
        None => format!("{problem}: correct on all {cases} cases"),
        Some(status @ (Status::NotStarted | Status::CompileError)) => {
            format!("{problem}: {status}")
        }
        Some(status) if cases == 1 => {
            format!("{problem}: {status} on case {}", outcome.checked[0].case)
        }
        Some(status) => format!(
            "{problem}: {status}, failing {} of {cases} cases",
            outcome.failures().count()
        ),
    }
}

/// Points out of a total, such as `4.5/5`.
pub fn fraction(score: Option<f64>, max_score: Option<f64>) -> String {
    format!("{}/{}", points(score), points(max_score))
}

/// Puts a `~` before a figure that is an estimate. A dash is no figure.
pub fn with_tilde(is_estimated: bool, figure: String) -> String {
    match is_estimated && !figure.starts_with('-') {
        true => format!("~{figure}"),
        false => figure,
    }
}

/// Points to three places at most. A score that is not known is a dash.
pub fn points(score: Option<f64>) -> String {
    score.map_or_else(
        || "-".to_owned(),
        |score| ((score * 1e3).round() / 1e3).to_string(),
    )
}
