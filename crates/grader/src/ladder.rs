//! Finds where a right solution stands among a problem's rungs, and which is the next to beat.
//!
//! Times are compared as shares of the reference's, so those from another card still give an order.

use exercise::TUNED;
use serde::{Deserialize, Serialize};

use crate::{Outcome, Row};

/// A rung must take no more than this share of a solution's time to be worth going after.
const CLEARLY_FASTER: f64 = 0.95;

/// One solution's time on one scored case, by the host's clock: a card's, or an estimate.
#[derive(Clone, Serialize, Deserialize)]
pub struct Timed {
    /// The problem's bare name.
    pub problem: String,
    /// The solution's name.
    pub solution: String,
    /// The scored case.
    pub case: String,
    /// The time.
    pub ms: f64,
}

/// Where a solution stands. A share is the geometric mean over the scored cases.
#[derive(Debug, PartialEq)]
pub struct Standing {
    /// Its time as a share of the reference's.
    pub share: f64,
    /// Whether that is an estimate.
    pub is_estimated: bool,
    /// The slowest rung that is clearly faster, with its own share.
    pub next: Option<(&'static str, f64)>,
}

impl Standing {
    /// Nothing unless the outcome is right and timed throughout. Its times are against `reference`.
    /// The tuned solution's are its own too, and those of the other `rungs` are from the `record`.
    pub fn of(
        outcome: &Outcome,
        reference: &str,
        rungs: &[&'static str],
        record: &[Timed],
    ) -> Option<Self> {
        let rows: Vec<&Row> = outcome.rows.iter().filter(|it| it.is_scored()).collect();
        let own =
            mean(&rows, |row| Some(row.ms? / row.ref_ms?)).filter(|_| outcome.is_correct())?;
        let recorded = |solution: &str, row: &Row| {
            let is_it = |it: &&Timed| {
                (&it.problem, &*it.solution, &it.case) == (&row.problem, solution, &row.case)
            };
            record.iter().find(is_it).map(|it| it.ms)
        };
        let shares = rungs.iter().filter_map(|&rung| {
            let share = mean(&rows, |row| match rung {
                _ if rung == reference => Some(1.0),
                TUNED => Some(row.tuned_ms? / row.ref_ms?),
                _ => Some(recorded(rung, row)? / recorded(reference, row)?),
            });
            Some((rung, share.filter(|&it| it <= CLEARLY_FASTER * own)?))
        });
        Some(Self {
            share: own,
            is_estimated: rows.iter().any(|it| it.estimated),
            next: shares.max_by(|one, other| one.1.total_cmp(&other.1)),
        })
    }
}

fn mean(rows: &[&Row], share: impl Fn(&Row) -> Option<f64>) -> Option<f64> {
    let sum: f64 = rows
        .iter()
        .map(|row| share(row).map(f64::ln))
        .sum::<Option<_>>()?;
    Some((sum / rows.len() as f64).exp()).filter(|it| it.is_normal())
}
