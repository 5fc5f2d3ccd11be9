//! The class's page: the spread of marks, the commonest faults, and every student's line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use exercise::Status;
use gpu_common::Kind;
use grader::Assignment;
use grader::report::html::{page, table};
use grader::report::{fraction, points};
use maud::{Markup, html};

use super::line::{Line, Standing};
use super::notes;
use crate::overrides::most_points;

/// Marks are counted in this many bands, and full marks apart from those.
const BANDS: usize = 10;
const MAX_FAULTS: usize = 12;
const MAX_EXAMPLES: usize = 3;

pub(super) fn render(assignments: &[Assignment], lines: &[Line<'_>], summary: &str) -> String {
    let most = most_points(assignments);
    let handed_in: Vec<_> = (lines.iter().filter(|it| it.status != Standing::Missing)).collect();
    let mut scores: Vec<f64> = handed_in.iter().filter_map(|line| line.score).collect();
    scores.sort_by(f64::total_cmp);
    let ungraded: Vec<_> = lines.iter().filter(|line| line.score.is_none()).collect();
    let body = html! {
        p { (summary) }
        @if lines.iter().any(|line| line.status == Standing::Estimated) {
            p.note { "Marks for speed rest on the simulator's estimates." }
        }
        @if !ungraded.is_empty() {
            h2 { "Ungraded" }
            @for line in ungraded {
                div.finding.error { strong { (name(line)) } pre { (line.note) } }
            }
        }
        @if !scores.is_empty() {
            h2 { "Marks" }
            p.quiet {
                "Of those who handed in work and have a mark, the median is "
                (fraction(median(&scores), Some(most))) " and the mean " (tenths(mean(&scores))) "."
            }
            (spread(&scores, most))
            (problems(assignments, &handed_in))
            h2 { "Commonest faults" }
            (faults(assignments, lines))
        }
        h2 { "Students" }
        (students(lines))
    };
    page("The class", &body)
}

fn spread(scores: &[f64], most: f64) -> Markup {
    let mut counts = [0_usize; BANDS + 1];
    for score in scores {
        // The small part keeps a sum that is a hair short of an edge in the band above it.
        counts[((score / most * BANDS as f64 + 1e-9) as usize).min(BANDS)] += 1;
    }
    let tallest = counts.into_iter().max().unwrap_or(1);
    html! {
        figure.bars {
            figcaption { "Students, by their share of the points" }
            @for (band, count) in counts.into_iter().enumerate().rev() {
                @let percent = 100 * band / BANDS;
                span { @if band == BANDS { "Full marks" } @else { (percent) "% to under " (percent + 100 / BANDS) "%" } }
                span { @if count > 0 { span.bar.own style={ "width:" (100 * count / tallest) "%" } {} } }
                span.time { (count) }
            }
        }
    }
}

fn problems(assignments: &[Assignment], lines: &[&Line<'_>]) -> Markup {
    let headings = [
        "Problem",
        "Out of",
        "Mean",
        "Full marks",
        "Some marks",
        "Zero",
    ];
    let mut records = vec![headings.map(str::to_owned).to_vec()];
    for (at, assignment) in assignments.iter().enumerate() {
        let scores: Vec<f64> = lines.iter().filter_map(|line| line.scores[at]).collect();
        let most = most_points(&assignments[at..=at]);
        let full = scores.iter().filter(|it| **it >= most - 1e-6).count();
        let zero = scores.iter().filter(|it| **it == 0.0).count();
        let mut record = vec![
            assignment.name().to_owned(),
            points(Some(most)),
            tenths(mean(&scores)),
        ];
        record.extend([full, scores.len() - full - zero, zero].map(|it| it.to_string()));
        records.push(record);
    }
    table(&records, false)
}

/// A student counts once for each kind of error in a problem.
fn faults(assignments: &[Assignment], lines: &[Line<'_>]) -> Markup {
    let mut faults: BTreeMap<(&str, String), Vec<&Line<'_>>> = BTreeMap::new();
    for (line, problem) in lines
        .iter()
        .flat_map(|line| assignments.iter().map(move |it| (line, it.name())))
    {
        for fault in faults_in(line, problem) {
            faults.entry((problem, fault)).or_default().push(line);
        }
    }
    let mut faults = Vec::from_iter(faults);
    faults.sort_by_key(|(_, lines)| Reverse(lines.len()));
    html! {
        @if faults.is_empty() { p.quiet { "No work that was started has a fault." } } @else {
            div.scroll { table.figures {
                thead { tr { th { "Problem" } th.words { "Fault" } th { "Students" } th.words { "Such as" } } }
                tbody { @for ((problem, fault), lines) in faults.iter().take(MAX_FAULTS) { tr {
                    td { (problem) } td.words { (fault) } td { (lines.len()) }
                    td.words { @for (at, line) in lines.iter().take(MAX_EXAMPLES).enumerate() {
                        @if at > 0 { " · " } (name(line))
                    } }
                } } }
            } }
        }
    }
}

/// A record from a release that kept no kinds has its status stand for them.
fn faults_in(line: &Line<'_>, problem: &str) -> Vec<String> {
    let Some(record) = line.record else {
        return Vec::new();
    };
    if let Some(kinds) = record.faults.get(problem) {
        let words = |kind: &Kind| match kind {
            Kind::Output => "wrong output".to_owned(),
            Kind::Compile => Status::CompileError.to_string(),
            _ => kind.to_string(),
        };
        return kinds.iter().map(words).collect();
    }
    let row = (record.report.as_ref()).and_then(|report| notes::fault(problem, report));
    let status = row
        .map(|row| row.status)
        .filter(|it| *it != Status::NotStarted);
    status.iter().map(ToString::to_string).collect()
}

fn students(lines: &[Line<'_>]) -> Markup {
    html! {
        div.scroll { table.figures {
            thead { tr { th { "Student" } th.words { "Id" } th.words { "Status" } th { "Score" } th.words { "Note" } } }
            tbody { @for line in lines { tr {
                td.words { (name(line)) } td.words { (line.id) } td.words { (line.status) }
                td { (points(line.score)) } td.words { (line.note) }
            } } }
        } }
    }
}

/// It leads to the student's page, if they have one.
fn name(line: &Line<'_>) -> Markup {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let file = (line.record).map(|it| it.student.bytes().map(escape).collect::<String>());
    html! {
        @if let Some(file) = file { a href={ "students/" (file) ".html" } { (line.student) } }
        @else { (line.student) }
    }
}

fn mean(scores: &[f64]) -> Option<f64> {
    (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
}

fn median(sorted: &[f64]) -> Option<f64> {
    mean(sorted.get(sorted.len().checked_sub(1)? / 2..=sorted.len() / 2)?)
}

fn tenths(value: Option<f64>) -> String {
    points(value.map(|value| (value * 10.0).round() / 10.0))
}
