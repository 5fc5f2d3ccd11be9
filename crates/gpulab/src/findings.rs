//! What every form of `run` says of its findings and counters: a tally for people, and JSON.

use std::env;

use exercise::cli::command_name;
use gpu_common::{Diagnostic, Kind, LaunchProfile, Source};
use grader::report::add_lead;
use inspect::counters;
use serde::Serialize;
use serde_json::{Value, json};

/// A finding as text. If it `leads`, it ends with this very command, changed so as to explain it.
pub(crate) fn told(finding: &Diagnostic, leads: bool) -> String {
    let mut finding = finding.clone();
    let words = env::args_os()
        .skip(1)
        .map(|it| it.to_string_lossy().into_owned());
    let mut words: Vec<_> = words.collect();
    let programs_own = words.split_off(
        words
            .iter()
            .position(|it| it == "--")
            .unwrap_or(words.len()),
    );
    // A trace needs the checks, and the simulator.
    words.retain(|it| it != "--no-checks");
    let mut follows_device = false;
    for word in &mut words {
        if follows_device || word.starts_with("--device=") {
            *word = word.replace("gpu", "sim");
        }
        follows_device = word == "--device";
    }
    let join =
        |words: &[String]| shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    if leads {
        add_lead(&mut finding, |flags| {
            format!(
                "{} {} {flags} {}",
                command_name(),
                join(&words),
                join(&programs_own)
            )
            .trim_end()
            .to_owned()
        });
    }
    finding.to_string()
}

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
