//! Lays out a launch's counters by source line, as a table or as JSON.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gpu_common::{Counters, LaunchProfile, Place, Source, text};
use grader::{line_work, lines_with_calls};
use serde_json::{Value, json};
use tabled::builder::Builder;
use tabled::settings::formatting::AlignmentStrategy;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Style};

/// A longer kernel shows only its busiest lines. `--json` has them all.
const MAX_ROWS: usize = 30;
/// A line of another file is shown under its call if it has one part in this many of the work.
const NOTABLE_CALLEE: u64 = 20;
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

/// A row for each of the busiest lines, with all that it calls in other files, and one for the total.
pub fn table(profile: &LaunchProfile, source: &Source) -> String {
    let mut lines = Vec::from_iter(profile.sum_by(|it| Some(it.charged_line())));
    lines.sort_by_key(|(_, counters)| Reverse(line_work(counters)));
    let hidden = lines.split_off(lines.len().min(MAX_ROWS));
    lines.sort_by_key(|(line, _)| *line);

    let mut builder = Builder::from_iter([HEADINGS]);
    for (line, counters) in lines {
        let (name, code) = name_and_code(line, source);
        builder.push_record(row(name, &counters, &code));
        for (callee, counters) in notable_callees(profile, line) {
            let (name, code) = name_and_code(callee, source);
            builder.push_record(row(format!("of which {name}"), &counters, &code));
        }
    }
    if !hidden.is_empty() {
        let rest = hidden.iter().map(|(_, counters)| *counters).sum();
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

/// The lines of other files that `call` runs, and that do much of the kernel's work.
fn notable_callees<'a>(
    profile: &'a LaunchProfile,
    call: (&str, u32),
) -> BTreeMap<(&'a str, u32), Counters> {
    let mut callees = profile
        .sum_by(|it| (it.caller.is_some() && it.charged_line() == call).then(|| it.own_line()));
    callees.retain(|_, it| NOTABLE_CALLEE * line_work(it) >= line_work(&profile.total));
    callees
}

/// A line's number, after its file unless that is the main one, and its text.
fn name_and_code((file, number): (&str, u32), source: &Source) -> (String, String) {
    let place = source.place(file, number);
    let main_file = source
        .files()
        .next()
        .map(|(path, _)| path.display().to_string());
    let name = match place.file.rsplit(['/', '\\']).next() {
        Some(file) if main_file.as_ref() != Some(&place.file) => format!("{file}:{number}"),
        _ => number.to_string(),
    };
    (name, place.text)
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

/// Every line's counters, as JSON: its own, and then with all that it calls in other files.
pub fn by_line(profile: &LaunchProfile, source: &Source) -> Vec<Value> {
    let own = profile.sum_by(|it| Some(it.own_line()));
    let lines = lines_with_calls(profile)
        .into_iter()
        .map(|((file, number), with_calls)| {
            let counters = own.get(&(file, number)).copied().unwrap_or_default();
            let Place { file, line, .. } = source.place(file, number);
            json!({
                "file": file,
                "line": line,
                "counters": with_ratios(&counters),
                "with_calls": with_ratios(&with_calls),
            })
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
