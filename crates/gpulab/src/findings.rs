//! What every form of `run` says of its findings and counters: a tally for people, and JSON.

use gpu_common::{Diagnostic, Kind, LaunchProfile, Source};
use inspect::counters;
use serde::Serialize;
use serde_json::{Value, json};

/// Such as `1 error and 2 warnings`, or `no findings`.
pub(crate) fn tally(findings: &[Diagnostic]) -> String {
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let counted = [(errors, "error"), (findings.len() - errors, "warning")];
    let found: Vec<_> = counted
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
        .collect();
    if found.is_empty() {
        "no findings".to_owned()
    } else {
        found.join(" and ")
    }
}

#[derive(Serialize)]
pub(crate) struct Report<'a> {
    format: u32,
    device: &'a str,
    findings: Vec<Value>,
    counters: Value,
    lines: Vec<Value>,
}

impl<'a> Report<'a> {
    /// With no `source`, the profile's files are named as they are on disk.
    pub(crate) fn new(
        device: &'a str,
        findings: &[Diagnostic],
        profile: Option<&LaunchProfile>,
        source: Option<&Source>,
    ) -> Self {
        let none = Source::from_text("", "");
        Self {
            format: 1,
            device,
            findings: findings.iter().map(finding).collect(),
            counters: profile.map_or(json!({}), |profile| counters::with_ratios(&profile.total)),
            lines: profile
                .map(|profile| counters::by_line(profile, source.unwrap_or(&none)))
                .unwrap_or_default(),
        }
    }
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
