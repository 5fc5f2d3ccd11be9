//! Says how close the estimates are to the measured times, and whether that is close enough.

use std::collections::BTreeMap;

use exercise::{Estimate, REFERENCE};
use grader::{Rule, Timed};
use serde::Serialize;
use tabled::builder::Builder;
use tabled::settings::Style;

use super::record::is_held_out;

/// An estimate of `T / T_ref` is close if it is within this factor of the measured one.
pub(super) const CLOSE: f64 = 1.5;
/// The share of rows that must be close.
const WANTED_SHARE: f64 = 0.9;

/// One row, measured and estimated.
#[derive(Serialize)]
pub(super) struct Comparison {
    pub(super) timed: Timed,
    pub(super) estimate: Estimate,
    /// `T / T_ref` and the score: measured, and then estimated.
    pub(super) ratios: [f64; 2],
    scores: [f64; 2],
    points: f64,
    /// How far the row may move its solution's total: 4 of the renderer's 72 points, or a tenth.
    allowance: f64,
}

impl Comparison {
    pub(super) fn new(
        rule: Rule,
        own: (&Timed, &Estimate),
        reference: (&Timed, &Estimate),
    ) -> Self {
        let times = [
            (reference.0.ms, own.0.ms),
            (reference.1.run.ms, own.1.run.ms),
        ];
        Self {
            timed: own.0.clone(),
            estimate: own.1.clone(),
            ratios: times.map(|(ref_ms, ms)| ms / ref_ms),
            scores: times.map(|(ref_ms, ms)| rule.score(ref_ms, ms)),
            points: rule.points,
            allowance: rule.points
                * if rule == Rule::RENDER {
                    4.0 / 72.0
                } else {
                    0.1
                },
        }
    }

    /// The reference's own ratio is 1 either way, and so proves nothing.
    pub(super) fn is_evidence(&self) -> bool {
        self.timed.solution != REFERENCE
    }

    /// The factor, from 1 up, by which the estimated ratio is off.
    fn error(&self) -> f64 {
        let [measured, estimated] = self.ratios;
        (estimated / measured).max(measured / estimated)
    }

    fn is_close(&self) -> bool {
        self.error() <= CLOSE || (self.estimate.is_cut_off && self.scores[0] == self.scores[1])
    }
}

/// The tables of rows and of totals, and whether every target is met.
pub(super) fn summarize(rows: &[Comparison]) -> (String, bool) {
    let (totals, mut is_met) = totals(rows);
    let mut text = format!("{}\n\n{totals}\n", table_of_rows(rows));
    for (set, held_out) in [("fitted", false), ("held out", true)] {
        let members = || {
            rows.iter()
                .filter(|row| row.is_evidence() && is_held_out(&row.timed.solution) == held_out)
        };
        let (close, all) = (
            members().filter(|row| row.is_close()).count(),
            members().count(),
        );
        if all > 0 {
            text += &format!("\n{set}: {close} of {all} rows within a factor of {CLOSE}");
            is_met &= close as f64 >= WANTED_SHARE * all as f64;
        }
    }
    (text, is_met)
}

fn table_of_rows(rows: &[Comparison]) -> String {
    let mut table = Builder::new();
    table.push_record([
        "problem", "case", "solution", "ms", "estimate", "T/T_ref", "estimate", "run at", "limit",
        "",
    ]);
    for row in rows {
        let Comparison {
            timed,
            estimate,
            ratios,
            ..
        } = row;
        let slowest = estimate
            .run
            .by_kernel()
            .into_iter()
            .max_by(|a, b| a.ms.total_cmp(&b.ms));
        let remarks = [(estimate.is_cut_off, "cut off"), (!row.is_close(), "far")];
        table.push_record([
            timed.problem.clone(),
            timed.case.clone(),
            timed.solution.clone(),
            format!("{:.4}", timed.ms),
            format!("{:.4}", estimate.run.ms),
            format!("{:.3}", ratios[0]),
            format!("{:.3}", ratios[1]),
            format!("1/{}", estimate.divisor),
            slowest.map_or_else(String::new, |kernel| kernel.terms.ranked()[0].0.to_string()),
            remarks
                .iter()
                .filter(|it| it.0)
                .map(|it| it.1)
                .collect::<Vec<_>>()
                .join(", "),
        ]);
    }
    table.build().with(Style::markdown()).to_string()
}

fn totals(rows: &[Comparison]) -> (String, bool) {
    let mut solutions: BTreeMap<_, Vec<&Comparison>> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.is_evidence()) {
        solutions
            .entry((&row.timed.problem, &row.timed.solution))
            .or_default()
            .push(row);
    }
    let (mut table, mut is_met) = (Builder::new(), true);
    table.push_record([
        "problem",
        "solution",
        "rows close",
        "worst factor",
        "score",
        "estimate",
        "of",
        "",
    ]);
    for ((problem, solution), rows) in solutions {
        let sum = |of: fn(&Comparison) -> f64| rows.iter().map(|&row| of(row)).sum::<f64>();
        let (measured, estimated) = (sum(|row| row.scores[0]), sum(|row| row.scores[1]));
        let is_close = (estimated - measured).abs() <= sum(|row| row.allowance);
        is_met &= is_close;
        table.push_record([
            problem.clone(),
            solution.clone(),
            format!(
                "{} of {}",
                rows.iter().filter(|row| row.is_close()).count(),
                rows.len()
            ),
            format!(
                "{:.2}",
                rows.iter().map(|row| row.error()).fold(1.0, f64::max)
            ),
            format!("{measured:.2}"),
            format!("{estimated:.2}"),
            sum(|row| row.points).to_string(),
            if is_close { "" } else { "far" }.to_owned(),
        ]);
    }
    (table.build().with(Style::markdown()).to_string(), is_met)
}
