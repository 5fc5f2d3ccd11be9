//! A problem's total by the rules of CS149's own checker, to show beside ours.
//!
//! That checker runs the scored cases and nothing else. A row with the right output is scored on its
//! time, and one with a wrong output gets nothing. It knows no findings, and so no penalty. Nor does
//! it know our miniatures, which fail many a renderer that is written for one size of image.

use exercise::Status;

use crate::outcome::AtFullSize;
use crate::{Assignment, Row};

/// Points earned, and points on offer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Total {
    /// The points earned.
    pub score: f64,
    /// The points of the rows that failed in miniature and were not run, and may or may not be earned.
    pub in_doubt: f64,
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
        in_doubt: 0.0,
        max_score: 0.0,
        is_estimated: false,
    };
    for case in &usual.cases {
        let row = rows
            .iter()
            .find(|row| row.problem == usual.name() && row.case == *case)?;
        // Only a right output is given a time.
        let mut ms = row.ms;
        match row.despite_miniature {
            Some(AtFullSize::NotRun) => total.in_doubt += usual.rule.points,
            Some(AtFullSize::Right { ms: whole }) => ms = Some(whole),
            None => {}
        }
        total.score += match row.ref_ms.zip(ms) {
            Some((ref_ms, ms)) => usual.rule.score(ref_ms, ms),
            None if row.score.is_none() || row.status == Status::Correct => return None,
            None => 0.0,
        };
        total.max_score += usual.rule.points;
        total.is_estimated |= row.has_estimated_score();
    }
    Some(total)
}
