//! The page of a grade: each table, and under it each problem's bars, findings, pictures and source.

use exercise::miniature_name;
use maud::{Markup, html};

use super::{Bar, Extent, HEAT_LEGEND, bars, figure, findings, heat_map, page, table};
use crate::outcome::Listing;
use crate::report::{Replay, Report, fraction, tables, with_tilde};
use crate::{Examiner, Outcome, Row};

/// The page for what `examiner` graded. It has pictures and source if the examiner illustrates.
pub fn grade_page(
    title: &str,
    examiner: &Examiner,
    outcomes: &[Outcome],
    replay: &Replay,
) -> String {
    let report = Report::new(examiner.device_name(), examiner.seed, outcomes);
    let body = html! {
        p.headline { (with_tilde(report.is_estimated(), fraction(report.score, report.max_score))) }
        (basis(examiner, &report))
        @for group in outcomes.chunk_by(|a, b| a.layout == b.layout) {
            h2 { (group[0].layout.title) }
            (table(&Vec::from(tables::cells(group)), true))
            @for outcome in group {
                @if group.len() > 1 { h3 { (outcome.problem) } }
                (problem(outcome, replay))
            }
        }
    };
    page(title, &body)
}

/// The page for work that could be given no fair mark.
pub fn ungraded_page(title: &str, reason: &str) -> String {
    let body = html! {
        p { "This submission has not been graded. That is not a zero: show this page to your instructor." }
        div.finding.error { strong { "The reason" } pre { (reason) } }
    };
    page(title, &body)
}

fn basis(examiner: &Examiner, report: &Report) -> Markup {
    html! {
        p.quiet {
            "Device: " (report.device) ". Seed: " (report.seed) ". "
            @if examiner.policy.correctness_alone { "Marks are for correctness alone. " }
            @if report.rows.iter().any(|row| row.ms.is_some()) {
                "Times are in ms. The floor is the time to move the data once, or to do the arithmetic if that is longer. "
            }
            @if report.score.is_none() { "There is no overall score, since the rows with a dash need an NVIDIA card." }
        }
        @if report.rows.iter().any(|row| row.estimated) {
            p.note {
                "Nothing here was measured. A figure with a ~, or a hatched bar, is the simulator's estimate for this card: "
                (examiner.card_profile.name) "."
            }
        }
    }
}

fn problem(outcome: &Outcome, replay: &Replay) -> Markup {
    html! {
        (findings(outcome, replay))
        div.charts { @for row in outcome.rows.iter().filter(|row| row.ms.is_some()) { (race(row)) } }
        (gallery(outcome))
        @if let Some(listing) = &outcome.listing { (source(listing, outcome.problem, replay)) }
    }
}

fn race(row: &Row) -> Markup {
    let times = [
        ("You", row.ms),
        ("Reference", row.ref_ms),
        ("Tuned", row.tuned_ms),
        ("Floor", row.floor_ms),
    ];
    let bar = |(place, (label, ms)): (usize, (_, Option<f64>))| {
        Some(Bar {
            label,
            ms: ms?,
            is_own: place == 0,
        })
    };
    let times: Vec<Bar<'_>> = times.into_iter().enumerate().filter_map(bar).collect();
    bars(&row.case, &times, row.estimated)
}

/// What the solution drew for each scored case: at full size if that was run, or else in miniature.
fn gallery(outcome: &Outcome) -> Markup {
    let drawn = |case: &str| {
        let checked = outcome.checked.iter().find(|it| it.case == case)?;
        let picture = checked
            .verdict
            .embedded
            .iter()
            .find(|it| it.name == "actual")?;
        Some(figure(
            picture,
            &format!("{case}: {}", checked.verdict.status),
        ))
    };
    let scored = outcome.rows.iter().filter(|row| row.is_scored());
    html! {
        div.pictures {
            @for figure in scored.filter_map(|row| drawn(&row.case).or_else(|| drawn(&miniature_name(&row.case)))) { (figure) }
        }
    }
}

fn source(listing: &Listing, problem: &str, replay: &Replay) -> Markup {
    html! {
        details open {
            summary { "Source" }
            @if !listing.kernels.is_empty() {
                p.quiet {
                    "Counted by the simulator on case " (listing.case) ". " (HEAT_LEGEND) " For advice, run "
                    code { (replay.command) " profile " (problem) } "."
                }
            }
            (heat_map(&listing.source, &listing.kernels, Extent::Whole))
        }
    }
}
