//! What `run` says: a summary for people, a buffer's values, or JSON.

use std::io::{self, Write};

use gpu_common::{Diagnostic, Kind, text};
use inspect::{Speed, counters};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::argument::Values;
use super::job::{Job, Outcome};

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
            .map(ToString::to_string),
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
    let errors = outcome
        .findings
        .iter()
        .filter(|finding| finding.is_error())
        .count();
    let counted = [
        (errors, "error"),
        (outcome.findings.len() - errors, "warning"),
    ];
    let found: Vec<_> = counted
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
        .collect();
    format!(
        "{}<<<{}, {}>>> {} on the {}, with {}.",
        job.kernel,
        job.shape.grid,
        job.shape.block,
        if outcome.finished { "ran" } else { "stopped" },
        outcome.device,
        if found.is_empty() {
            "no findings".to_owned()
        } else {
            found.join(" and ")
        }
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
    format: u32,
    device: &'a str,
    findings: Vec<Value>,
    counters: Value,
    lines: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "numbers")]
    values: Option<&'a dyn Values>,
}

pub(super) fn json(job: &Job, outcome: &Outcome, to: &mut dyn Write) -> io::Result<()> {
    let profile = outcome.profile.as_ref();
    let report = Report {
        format: 1,
        device: &outcome.device,
        findings: outcome.findings.iter().map(finding).collect(),
        counters: profile.map_or(json!({}), |profile| counters::with_ratios(&profile.total)),
        lines: profile
            .map(|profile| counters::by_line(profile, &job.source))
            .unwrap_or_default(),
        estimate: outcome.speed.as_ref().map(Speed::json),
        values: outcome.values.as_deref(),
    };
    serde_json::to_writer(&mut *to, &report)?;
    writeln!(to)
}

fn finding(diagnostic: &Diagnostic) -> Value {
    let at_fault = diagnostic.places.first();
    let related = diagnostic.places.iter().skip(1);
    let kind = match diagnostic.kind {
        // Format 1 of this report spells it so.
        Kind::Crash => json!("crashed"),
        other => json!(other),
    };
    json!({
        "kind": kind,
        "severity": diagnostic.severity,
        "file": at_fault.map(|place| &place.file),
        "line": at_fault.map(|place| place.line),
        "message": diagnostic.message,
        "label": at_fault.map(|place| &place.label),
        "related": related.map(|it| json!({ "file": it.file, "line": it.line, "label": it.label })).collect::<Value>(),
        "notes": diagnostic.notes,
    })
}

/// JSON has no NaN and no infinity, so those stay words.
fn numbers<S: Serializer>(values: &Option<&dyn Values>, serializer: S) -> Result<S::Ok, S::Error> {
    let words = values.iter().flat_map(|values| values.words());
    serializer
        .collect_seq(words.map(|word| word.parse().map_or(Value::String(word), Value::Number)))
}
