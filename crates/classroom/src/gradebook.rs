//! The gradebook: one line a student, for a spreadsheet.

use anyhow::Result;
use grader::Assignment;
use grader::report::{Report, points};

use crate::results::Record;

/// Tells Excel that the file is UTF-8.
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// A spreadsheet keeps this many digits of a number.
const EXACT_DIGITS: usize = 15;

/// The gradebook as CSV, with a column for each of `assignments`.
pub fn csv(assignments: &[Assignment], records: &[Record]) -> Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(BYTE_ORDER_MARK.to_vec());
    let problems = || assignments.iter().map(Assignment::name);
    csv.write_record(
        ["student", "status", "score", "max_score"]
            .into_iter()
            .chain(problems())
            .chain(["note"]),
    )?;
    for record in records {
        let report = record.report.as_ref();
        let number = |value: Option<f64>| value.map(|_| points(value)).unwrap_or_default();
        let mut cells = vec![
            as_text(&record.student),
            status(report).to_owned(),
            number(report.and_then(|it| it.score)),
            number(report.and_then(|it| it.max_score)),
        ];
        cells.extend(problems().map(|problem| number(report.and_then(|it| score_on(it, problem)))));
        cells.push(as_text(record.ungraded.as_deref().unwrap_or_default()));
        csv.write_record(cells)?;
    }
    Ok(csv.into_inner()?)
}

fn status(report: Option<&Report>) -> &'static str {
    match report {
        None => "ungraded",
        Some(report) if report.rows.iter().any(|row| row.estimated) => "estimated",
        Some(_) => "graded",
    }
}

fn score_on(report: &Report, problem: &str) -> Option<f64> {
    report
        .rows
        .iter()
        .filter(|row| row.problem == problem)
        .map(|row| row.score)
        .sum()
}

/// Puts an apostrophe before whatever a spreadsheet would run as a formula, or would change by
/// reading it as a number or a date.
fn as_text(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    let is_plain_number =
        text.len() <= EXACT_DIGITS && text.parse::<u64>().is_ok_and(|n| n.to_string() == text);
    let looks_numeric = text.starts_with(|c: char| c.is_ascii_digit()) && !is_plain_number;
    // Where the list separator is a semicolon, one would start a new cell.
    let text = text.replace(';', ",");
    if is_formula || looks_numeric {
        format!("'{text}")
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        for name in [
            "=1+1",
            " @SUM(A1)",
            "-2",
            "007",
            "1-2",
            "12e3",
            "1234567890123456",
        ] {
            assert_eq!(as_text(name), format!("'{name}"));
        }
        for name in ["Zoë O'Neil", "20261234", ""] {
            assert_eq!(as_text(name), name);
        }
    }

    #[test]
    fn an_ungraded_student_has_no_score_at_all() {
        let record = Record::new("Lee, Ann", "", Err("broken\nzip".to_owned()));
        let csv = String::from_utf8(csv(&[], &[record]).unwrap()).unwrap();
        assert_eq!(
            csv.lines().nth(1),
            Some("\"Lee, Ann\",ungraded,,,broken zip")
        );
    }
}
