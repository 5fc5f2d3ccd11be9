//! A profile as text. The advice comes last, where the eye lands.

use gpu_common::text;
use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Style};

use crate::advice::Advice;
use crate::summary::Summary;
use crate::{counters, glossary};

/// The time by kernel, the counters by line, and the advice.
pub fn describe(summary: &Summary) -> String {
    let (outcome, source) = (&summary.profile.outcome, &summary.profile.source);
    let mut paragraphs = vec![summary.headline()];
    paragraphs.extend((!summary.kernels.is_empty()).then(|| kernel_table(summary)));
    paragraphs.push(glossary::of_kernels(summary).join("\n"));
    paragraphs.extend(summary.basis());
    if let Some(source) = source {
        let tables = summary
            .counted()
            .map(|it| format!("Kernel {}:\n{}", it.kernel, counters::table(it, source)));
        paragraphs.extend(tables);
        paragraphs.extend(
            summary
                .counted()
                .next()
                .map(|_| glossary::COUNTERS.join("\n")),
        );
    }
    paragraphs.extend(advice(&summary.advice));
    paragraphs.extend(outcome.notes.iter().map(|note| format!("Note: {note}.")));
    paragraphs.retain(|it| !it.is_empty());
    let paragraphs: Vec<&str> = paragraphs.iter().map(|it| it.trim_end()).collect();
    text::printable(&(paragraphs.join("\n\n") + "\n"))
}

fn kernel_table(summary: &Summary) -> String {
    let mut table = Builder::from(summary.table()).build();
    table
        .with(Style::empty())
        .modify(Columns::new(1..), Alignment::right());
    table.to_string()
}

/// A heading, and a paragraph for each piece.
pub(crate) fn advice(all: &[Advice]) -> impl Iterator<Item = String> {
    let heading = (!all.is_empty()).then(|| "What costs most:".to_owned());
    let ranked = (1..).zip(all).map(|(rank, advice)| paragraph(rank, advice));
    heading.into_iter().chain(ranked)
}

fn paragraph(rank: usize, advice: &Advice) -> String {
    let excerpt: String = advice
        .excerpt()
        .iter()
        .map(|line| format!("     {line}\n"))
        .collect();
    let saving = advice.saving.map(|it| format!("\n   {it}"));
    let (message, remedy) = (&advice.message, advice.remedy);
    format!(
        "{rank}. {message}\n{excerpt}   {remedy}{}",
        saving.unwrap_or_default()
    )
}
