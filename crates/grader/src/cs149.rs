//! A problem's total by the rules of CS149's own checker, to show beside ours.
//!
//! That checker runs the scored cases and nothing else. A row with the right output is scored on its
//! time, and one with a wrong output gets nothing. It knows no findings, and so no penalty. Nor does
//! it know our miniatures, which fail many a renderer that is written for one size of image.
//! Its clock sees more than ours: allocating, and the cold start of a renderer's first frame.

use exercise::Status;

use crate::outcome::{Allocating, AtFullSize};
use crate::{Assignment, Row, Rule};

/// Less allocating than this is not worth a mention.
const LEAST_ALLOCATING_MS: f64 = 0.01;

/// Points earned, and points on offer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Total {
    /// The points earned.
    pub score: f64,
    /// The points of the rows that failed in miniature and were not run, and may or may not be earned.
    pub in_doubt: f64,
    /// The points on offer.
    pub max_score: f64,
    /// Whether any of them rest on an estimated time.
    pub is_estimated: bool,
    /// The cases in which the solution allocates, and the milliseconds that this has added.
    pub allocating: Vec<(String, f64)>,
    /// Whether it allocates in some case where that could not be timed, and so was left out.
    pub omits_allocating: bool,
}

/// What CS149's checker makes of a grade's rows. `usual` is the problem as it is set with no
/// `course.toml`. There is no total if one of its cases was left out, or could not be timed.
pub fn cs149_total(usual: &Assignment, rows: &[Row]) -> Option<Total> {
    let row_of = |case: &String| {
        let mut rows = rows.iter();
        rows.find(|row| row.problem == usual.name() && row.case == *case)
    };
    let scored: Option<Vec<&Row>> = usual.cases.iter().map(row_of).collect();
    let cold_start_ms = usual.exercise.checkout_file()?.cold_start_ms;
    add_up(&scored?, usual.rule, cold_start_ms)
}

fn add_up(rows: &[&Row], rule: Rule, cold_start_ms: f64) -> Option<Total> {
    let mut total = Total::default();
    for row in rows {
        // Only a right output is given a time.
        let mut ms = row.ms;
        match row.despite_miniature {
            Some(AtFullSize::NotRun) => total.in_doubt += rule.points,
            Some(AtFullSize::Right { ms: whole }) => ms = Some(whole),
            None => {}
        }
        let (ref_more, more) = match row.allocating {
            Allocating::Measured { ref_ms, ms } => (ref_ms, ms),
            Allocating::Nothing | Allocating::Unmeasured => (0.0, 0.0),
        };
        total.score += match row.ref_ms.zip(ms) {
            Some((ref_ms, ms)) => {
                total.omits_allocating |= row.allocating == Allocating::Unmeasured;
                if more >= LEAST_ALLOCATING_MS {
                    total.allocating.push((row.case.clone(), more));
                }
                rule.score(ref_ms + ref_more + cold_start_ms, ms + more + cold_start_ms)
            }
            None if row.score.is_none() || row.status == Status::Correct => return None,
            None => 0.0,
        };
        total.max_score += rule.points;
        total.is_estimated |= row.has_estimated_score();
    }
    Some(total)
}

#[cfg(test)]
mod tests {
    use exercise::Verdict;

    use super::*;

    /// A right row, with the reference's time and its own.
    fn row([ref_ms, ms]: [f64; 2], allocating: Allocating) -> Row {
        Row {
            ref_ms: Some(ref_ms),
            ms: Some(ms),
            allocating,
            ..Row::new("render", "rgb", &Verdict::of_comparison(Ok(())))
        }
    }

    fn total(row: &Row, cold_start_ms: f64) -> Total {
        add_up(&[row], Rule::RENDER, cold_start_ms).unwrap()
    }

    #[test]
    fn allocating_counts_on_both_sides_and_is_mentioned() {
        let with = |ref_ms, ms| total(&row([1.0, 1.0], Allocating::Measured { ref_ms, ms }), 0.0);
        assert_eq!([with(0.0, 2.5).score, with(2.0, 2.5).score], [4.0, 9.0]);
        assert_eq!(with(0.0, 2.5).allocating, [("rgb".to_owned(), 2.5)]);
        assert_eq!(with(2.0, 1e-4).allocating, []);
    }

    #[test]
    fn a_cold_start_hides_a_small_difference_and_not_a_large_one() {
        let score =
            |times, cold_start_ms| total(&row(times, Allocating::Nothing), cold_start_ms).score;
        assert_eq!(score([0.04, 0.055], 0.0), 8.0);
        assert_eq!(score([0.04, 0.055], 0.06), 9.0);
        assert_eq!(score([4.0, 5.5], 0.06), 8.0);
    }
}
