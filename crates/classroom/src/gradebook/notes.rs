//! Says why a student has no mark, or lost marks to a fault, and which doubtful files were taken.

use exercise::Status;
use grader::report::Report;
use grader::{Assignment, Row};

use crate::matching::Evidence;
use crate::results::Record;

/// The student's page has the rest of a longer message.
const MAX_MESSAGE_CHARS: usize = 160;

/// A sentence for each reason. Problems that have the same one share it.
pub(super) fn of(record: &Record, assignments: &[Assignment]) -> Vec<String> {
    let Some(report) = &record.report else {
        return Vec::from_iter(record.ungraded.clone());
    };
    let mut reasons: Vec<(Vec<&str>, String)> = Vec::new();
    for problem in assignments.iter().map(Assignment::name) {
        let Some(reason) = loss(problem, report, record) else {
            continue;
        };
        match reasons.iter_mut().find(|(_, earlier)| *earlier == reason) {
            Some((problems, _)) => problems.push(problem),
            None => reasons.push((vec![problem], reason)),
        }
    }
    let reasons = (reasons.iter()).map(|(problems, why)| format!("{}: {why}", problems.join(", ")));
    let choices = record.matches.iter().filter_map(|found| {
        let (problem, file) = (&found.problem, found.file.as_ref()?.display());
        let is_notable = found.by == Evidence::Kernel || !found.passed_over.is_empty();
        is_notable.then(|| format!("{problem} is graded on {file}{}", found.rivals()))
    });
    reasons.chain(choices).collect()
}

/// The fault that says most about a problem's marks: one that cost a row, or else any other.
pub(super) fn fault<'a>(problem: &str, report: &'a Report) -> Option<&'a Row> {
    let faulty =
        (report.rows.iter()).filter(|it| it.problem == problem && it.status != Status::Correct);
    faulty.min_by_key(|row| row.max_score == Some(0.0))
}

fn loss(problem: &str, report: &Report, record: &Record) -> Option<String> {
    let Some(row) = fault(problem, report) else {
        let mut rows = report.rows.iter().filter(|row| row.problem == problem);
        let zero = rows.find(|row| row.score == Some(0.0))?;
        return Some(format!("too slow for any points on {}", zero.case));
    };
    let found = record.matches.iter().find(|it| it.problem == problem);
    let message = row.message.as_deref().and_then(|it| it.lines().next());
    let message: String = (message.unwrap_or_default().chars())
        .take(MAX_MESSAGE_CHARS)
        .collect();
    Some(match (row.status, &record.instead_of_code) {
        (Status::NotStarted, Some(other)) => {
            format!(
                "no CUDA file was handed in, only others such as {}",
                other.display()
            )
        }
        (Status::NotStarted, _) if found.is_some_and(|it| it.by == Evidence::StillTheStarter) => {
            "not started, as the file is still the starter".to_owned()
        }
        (Status::NotStarted, _) => "not started, as no file is for it".to_owned(),
        (Status::CompileError, _) => format!("compile error ({message})"),
        (status, _) => format!("{status} on {} ({message})", row.case),
    })
}
