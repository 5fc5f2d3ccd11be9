//! A problem's total by the rules of CS149's own checker, to show beside ours.
//!
//! That checker runs the scored cases and nothing else. A row with the right output is scored on its
//! time, and one with a wrong output gets nothing. It knows no findings, and so no penalty.

use exercise::Status;

use crate::{Assignment, Row};

/// Points earned, and points on offer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Total {
    /// The points earned.
    pub score: f64,
    /// The points on offer.
    pub max_score: f64,
    /// Whether any of them rest on an estimated time.
    pub is_estimated: bool,
}

/// What CS149's checker makes of a grade's rows. `usual` is the problem as it is set with no
/// `course.toml`. There is no total if one of its cases was left out, or could not be timed.
pub fn cs149_total(usual: &Assignment, rows: &[Row]) -> Option<Total> {
    let mut total = Total {
        score: 0.0,
        max_score: 0.0,
        is_estimated: false,
    };
    for case in &usual.cases {
        let row = rows
            .iter()
            .find(|row| row.problem == usual.name() && row.case == *case)?;
        // Only a right output is given a time.
        total.score += match row.ref_ms.zip(row.ms) {
            Some((ref_ms, ms)) => usual.rule.score(ref_ms, ms),
            None if row.score.is_none() || row.status == Status::Correct => return None,
            None => 0.0,
        };
        total.max_score += usual.rule.points;
        total.is_estimated |= row.has_estimated_score();
    }
    Some(total)
}
