//! Lays out a launch's counters by source line, as a table or as JSON.

use std::cmp::Reverse;

use gpu_common::{Counters, LaunchProfile, Place, Source, text};
use grader::line_work;
use serde_json::{Value, json};
use tabled::builder::Builder;
use tabled::settings::formatting::AlignmentStrategy;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Style};

/// A longer kernel shows only its busiest lines. `--json` has them all.
const MAX_ROWS: usize = 30;
const SOURCE_WIDTH: usize = 48;

const HEADINGS: [&str; 11] = [
    "Line",
    "Warp\ninstructions",
    "SIMT\nefficiency",
    "Divergent\nbranches",
    "Global\nrequests",
    "Sectors",
    "Coalescing",
    "Bank\nconflicts",
    "Atomics",
    "Barriers",
    "Source",
];

/// A row for each of the busiest lines, and one for the total.
pub fn table(profile: &LaunchProfile, source: &Source) -> String {
    let mut lines: Vec<_> = profile.lines.iter().collect();
    lines.sort_by_key(|it| Reverse(line_work(&it.counters)));
    let hidden = lines.split_off(lines.len().min(MAX_ROWS));
    lines.sort_by_key(|it| (&it.file, it.line));

    let main_file = source
        .files()
        .next()
        .map(|(path, _)| path.display().to_string());
    let mut builder = Builder::from_iter([HEADINGS]);
    for line in lines {
        let place = source.place(&line.file, line.line);
        let name = match place.file.rsplit(['/', '\\']).next() {
            Some(file) if main_file.as_ref() != Some(&place.file) => {
                format!("{file}:{}", place.line)
            }
            _ => place.line.to_string(),
        };
        builder.push_record(row(name, &line.counters, &place.text));
    }
    if !hidden.is_empty() {
        let rest = hidden.iter().map(|it| it.counters).sum();
        builder.push_record(row(format!("{} more", hidden.len()), &rest, ""));
    }
    builder.push_record(row("Total".to_owned(), &profile.total, ""));

    let mut table = builder.build();
    table
        .with(Style::empty())
        .with(Alignment::bottom())
        .with(AlignmentStrategy::PerLine)
        .modify(Columns::new(..HEADINGS.len() - 1), Alignment::right());
    table
        .to_string()
        .lines()
        .map(|line| format!("{}\n", line.trim_end()))
        .collect()
}

fn row(name: String, counters: &Counters, code: &str) -> [String; HEADINGS.len()] {
    let percent =
        |share: Option<f64>| share.map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * share));
    let mut code: Vec<char> = text::printable(&code.trim().replace('\t', " "))
        .chars()
        .collect();
    if code.len() > SOURCE_WIDTH {
        code.splice(SOURCE_WIDTH - 1.., ['…']);
    }
    [
        name,
        text::count(counters.warp_instructions),
        percent(counters.simt_efficiency()),
        text::count(counters.divergent_branches),
        text::count(counters.global_requests()),
        text::count(counters.sectors()),
        percent(counters.coalescing()),
        text::count(counters.bank_conflicts),
        text::count(counters.atomics),
        text::count(counters.barriers),
        code.into_iter().collect(),
    ]
}

/// Every line's counters, as JSON.
pub fn by_line(profile: &LaunchProfile, source: &Source) -> Vec<Value> {
    let lines = profile.lines.iter().map(|it| {
        let Place { file, line, .. } = source.place(&it.file, it.line);
        json!({ "file": file, "line": line, "counters": with_ratios(&it.counters) })
    });
    lines.collect()
}

/// The counters as JSON, with the ratios that follow from them.
pub fn with_ratios(counters: &Counters) -> Value {
    let mut fields = json!(counters);
    fields["simt_efficiency"] = json!(counters.simt_efficiency());
    fields["coalescing"] = json!(counters.coalescing());
    fields
}
