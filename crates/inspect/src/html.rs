//! A profile as a page. Here the advice comes first.

use std::slice;

use grader::report::Replay;
use grader::report::html::{self as pieces, Bar, Extent, HEAT_LEGEND};
use maud::{Markup, html};

use crate::figures::kernel_name;
use crate::summary::Summary;
use crate::{glossary, roofline};

/// One self-contained page, with a section for each summary.
pub fn page(title: &str, heading: &str, replay: &Replay, summaries: &[Summary]) -> String {
    let body = html! {
        p.quiet { (heading) }
        @for summary in summaries { (problem(summary, replay)) }
    };
    pieces::page(title, &body)
}

fn problem(summary: &Summary, replay: &Replay) -> Markup {
    html! {
        h2 { (summary.profile.outcome.problem) }
        p { strong { (summary.headline()) } }
        @if let Some(basis) = summary.basis() { p.quiet { (basis) } }
        (pieces::findings(&summary.profile.outcome, replay))
        @if !summary.advice.is_empty() { h3 { "What costs most" } }
        @for advice in &summary.advice {
            div.advice {
                strong { (advice.message) }
                @if !advice.places.is_empty() { pre { (advice.excerpt().join("\n")) } }
                p { (advice.remedy) }
                @if let Some(saving) = advice.saving { p { strong { (saving) } } }
            }
        }
        @if !summary.kernels.is_empty() {
            h3 { "Time by kernel" }
            (pieces::table(&summary.table(), false))
            @for sentence in glossary::of_kernels(summary) { p.quiet { (sentence) } }
            (times(summary))
        }
        @if let Some(chart) = roofline::section(summary) { (chart) }
        @if let Some(source) = &summary.profile.source {
            @for (index, kernel) in summary.counted().enumerate() {
                h3 { "Kernel " (kernel.kernel) }
                @if index == 0 {
                    p.quiet { (HEAT_LEGEND) }
                    p.quiet { (glossary::COUNTERS.join(" ")) }
                }
                (pieces::heat_map(source, slice::from_ref(kernel), Extent::Excerpt))
            }
        }
    }
}

fn times(summary: &Summary) -> Markup {
    let kernels = summary.kernels.iter().map(|it| Bar {
        label: kernel_name(&it.time.name),
        ms: it.time.ms,
        is_own: true,
    });
    let others = [
        ("Whole run", summary.ms),
        ("Floor", summary.floor.map(|it| it.ms())),
    ];
    let others = others.into_iter().filter_map(|(label, ms)| {
        Some(Bar {
            label,
            ms: ms?,
            is_own: false,
        })
    });
    let bars: Vec<Bar<'_>> = kernels.chain(others).collect();
    pieces::bars(&summary.profile.case, &bars, summary.is_estimated())
}
