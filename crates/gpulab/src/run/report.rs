//! What `run` says: a summary for people, a buffer's values, or JSON.

use std::io::{self, Write};

use gpu_common::{Kind, text};
use inspect::{Speed, counters};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::argument::Values;
use super::job::{Job, Outcome};
use crate::findings;

/// The kernel's own output, then the findings, the counters and a closing line.
pub(super) fn summary(job: &Job, outcome: &Outcome) -> String {
    let mut paragraphs = Vec::new();
    if !outcome.printed.is_empty() {
        paragraphs.push(text::printable(&outcome.printed));
    }
    paragraphs.extend(
        outcome
            .compiler_warnings
            .iter()
            .chain(&outcome.findings)
            .map(|it| findings::told(it, job.question.is_none())),
    );
    paragraphs.extend(
        outcome
            .profile
            .iter()
            .map(|profile| counters::table(profile, &job.source)),
    );
    let speed = outcome.speed.iter().flat_map(Speed::paragraphs);
    paragraphs.extend(speed.map(|it| text::printable(&it)));
    paragraphs.push(closing_line(job, outcome));
    paragraphs.extend(outcome.notes.iter().map(|note| format!("Note: {note}.")));
    if outcome
        .findings
        .iter()
        .any(|finding| finding.kind == Kind::Timeout)
    {
        paragraphs.push("Note: if the kernel only needs longer, raise --budget.".to_owned());
    }
    let paragraphs: Vec<_> = paragraphs
        .iter()
        .map(|paragraph| paragraph.trim_end())
        .collect();
    paragraphs.join("\n\n") + "\n"
}

fn closing_line(job: &Job, outcome: &Outcome) -> String {
    format!(
        "{}<<<{}, {}>>> {} on the {}, with {}.",
        job.kernel,
        job.shape.grid,
        job.shape.block,
        if outcome.finished { "ran" } else { "stopped" },
        outcome.device,
        findings::tally(&outcome.findings)
    )
}

/// One number a line, or nothing if the kernel did not finish.
pub(super) fn values(outcome: &Outcome, to: &mut dyn Write) -> io::Result<()> {
    outcome
        .values
        .iter()
        .flat_map(|values| values.words())
        .try_for_each(|word| writeln!(to, "{word}"))
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    common: findings::Report<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "numbers")]
    values: Option<&'a dyn Values>,
}

pub(super) fn json(job: &Job, outcome: &Outcome, to: &mut dyn Write) -> io::Result<()> {
    let report = Report {
        common: findings::Report::new(
            &outcome.device,
            &outcome.findings,
            outcome.profile.as_ref(),
            Some(&job.source),
        ),
        estimate: outcome.speed.as_ref().map(Speed::json),
        values: outcome.values.as_deref(),
    };
    serde_json::to_writer(&mut *to, &report)?;
    writeln!(to)
}

/// JSON has no NaN and no infinity, so those stay words.
fn numbers<S: Serializer>(values: &Option<&dyn Values>, serializer: S) -> Result<S::Ok, S::Error> {
    let words = values.iter().flat_map(|values| values.words());
    serializer
        .collect_seq(words.map(|word| word.parse().map_or(Value::String(word), Value::Number)))
}
