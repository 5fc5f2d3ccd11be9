//! Source as a heat map: each line with its counters, shaded by its share of the work.

use std::collections::BTreeMap;

use gpu_common::{Counters, LaunchProfile, Source, text};
use maud::{Markup, html};

use crate::{line_work, lines_with_calls};

/// What the colours mean.
pub const HEAT_LEGEND: &str = "The stronger a line's colour, the more work it does: instructions, 32-byte sectors and bank conflicts together. A call of a function in another file counts all that the function does.";

/// The lines that are shown on each side of one that ran.
const CONTEXT: u32 = 3;
/// Past this many lines, even the main file is shown only around the lines that ran.
const MAX_LINES: u32 = 1000;
const MAX_LINE_CHARS: usize = 400;
const HEADINGS: [&str; 5] = [
    "Warp instructions",
    "SIMT efficiency",
    "Sectors",
    "Coalescing",
    "Bank conflicts",
];

/// How much of the main file to show. The others are shown around the lines that ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// All of it.
    Whole,
    /// The same as of the others.
    Excerpt,
}

/// One file's counters, by line.
type Lines = BTreeMap<u32, Counters>;

/// A table for each file, with the sum of the counters of `kernels`.
pub fn heat_map(source: &Source, kernels: &[LaunchProfile], extent: Extent) -> Markup {
    let mut files: BTreeMap<String, Lines> = BTreeMap::new();
    let lines = kernels.iter().flat_map(lines_with_calls);
    for ((file, number), counters) in lines.filter(|((_, number), _)| *number > 0) {
        let file = source.place(file, number).file;
        *files.entry(file).or_default().entry(number).or_default() += counters;
    }
    let hottest = files
        .values()
        .flat_map(Lines::values)
        .map(line_work)
        .max()
        .unwrap_or(0)
        .max(1);
    html! {
        @for (index, (path, text)) in source.files().enumerate() {
            @let path = path.display().to_string();
            @let lines = files.remove(&path).unwrap_or_default();
            @let is_whole = index == 0 && extent == Extent::Whole;
            @if is_whole || !lines.is_empty() { (file(&path, text, &lines, is_whole, hottest)) }
        }
    }
}

fn file(path: &str, text: &str, lines: &Lines, is_whole: bool, hottest: u64) -> Markup {
    let is_shown = |number: u32| {
        let mut near = lines.range(number.saturating_sub(CONTEXT)..=number + CONTEXT);
        (is_whole && number <= MAX_LINES) || near.next().is_some()
    };
    let columns = if lines.is_empty() { 0 } else { HEADINGS.len() };
    html! {
        div.scroll { table.source {
            thead { tr {
                @for heading in &HEADINGS[..columns] { th { (heading) } }
                th { "Line" }
                th.code { (path) }
            } }
            tbody {
                @for (number, code) in (1..).zip(text.lines()) {
                    @if is_shown(number) {
                        (row(number, code, lines.get(&number), columns, hottest))
                    } @else if number > 1 && is_shown(number - 1) {
                        tr.quiet { td colspan=(columns + 1) { "…" } td.code {} }
                    }
                }
            }
        } }
    }
}

fn row(
    number: u32,
    code: &str,
    counters: Option<&Counters>,
    columns: usize,
    hottest: u64,
) -> Markup {
    let heat = counters.map(|it| format!("--heat:{:.2}", line_work(it) as f64 / hottest as f64));
    let cells = counters.map(cells).unwrap_or_default();
    let cut = code
        .char_indices()
        .nth(MAX_LINE_CHARS)
        .map(|(end, _)| &code[..end]);
    html! {
        tr style=[heat] {
            @for cell in &cells[..columns] { td { (cell) } }
            td.quiet { (number) }
            td.code { (cut.unwrap_or(code)) @if cut.is_some() { "…" } }
        }
    }
}

/// What does not apply to a line is left blank.
fn cells(counters: &Counters) -> [String; HEADINGS.len()] {
    let count = |count: u64| {
        if count > 0 {
            text::count(count)
        } else {
            String::new()
        }
    };
    let percent = |share: Option<f64>| {
        share
            .map(|it| format!("{:.0}%", 100.0 * it))
            .unwrap_or_default()
    };
    [
        count(counters.warp_instructions),
        percent(counters.simt_efficiency()),
        count(counters.sectors()),
        percent(counters.coalescing()),
        count(counters.bank_conflicts),
    ]
}
