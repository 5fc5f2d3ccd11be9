//! Reads NVRTC's log into diagnostics that point at the author's own files.
//!
//! An entry of the log is a heading, the line of source, a caret, and perhaps notes:
//!
//! ```text
//! scan.cu(12): error: identifier "b" is undefined
//!   a[0] = b;
//!          ^
//! ```

use diagnostic::{Diagnostic, Kind, Severity};

use crate::Source;
use crate::output::MAX_WARNINGS;

pub(crate) fn parse(log: &str, source: &Source) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    let (mut lines, mut warnings) = (log.lines().peekable(), 0);
    while let Some(line) = lines.next() {
        if warnings >= MAX_WARNINGS && line.contains("): warning") {
            continue;
        }
        let Some(mut diagnostic) = heading(line, source) else {
            continue;
        };
        let body: Vec<&str> =
            std::iter::from_fn(|| lines.next_if(|line| line.starts_with(' '))).collect();
        add_body(&mut diagnostic, &body);
        warnings += usize::from(!diagnostic.is_error());
        diagnostics.push(diagnostic);
    }
    diagnostics
}

/// Reads `file(line): severity: message`, or the assembler's `ptxas severity : message`.
fn heading(line: &str, source: &Source) -> Option<Diagnostic> {
    let (place, rest) = match line.strip_prefix("ptxas ") {
        Some(rest) => (None, rest),
        None => {
            let (place, rest) = line.split_once("): ")?;
            let (file, number) = place.rsplit_once('(')?;
            (Some(source.place(file, number.parse().ok()?)), rest)
        }
    };
    let (severity, message) = rest.split_once(": ")?;
    let mut diagnostic = Diagnostic::error(
        Kind::Compile,
        message.trim_start_matches("#error directive: "),
    );
    diagnostic.places.extend(place);
    // `main` is compiled under another name, and so loses its right to return nothing.
    if message.contains("non-void function \"gpulab_main\"") {
        return None;
    }
    if severity.contains("warning") {
        // A line with no text is none of the author's, but one of NVIDIA's or ours.
        if diagnostic.places.iter().any(|place| place.text.is_empty()) {
            return None;
        }
        diagnostic.severity = Severity::Warning;
    } else if !severity.contains("error") && !severity.contains("fatal") {
        return None;
    }
    Some(diagnostic)
}

fn add_body(diagnostic: &mut Diagnostic, body: &[&str]) {
    let mut notes = body.to_vec();
    if let Some(at) = body.iter().skip(1).position(|line| line.trim() == "^") {
        let (echo, caret) = (body[at], body[at + 1]);
        notes.drain(at..=at + 1);
        // The echo has its own indentation, and differs from the source where we rewrote that.
        let place = diagnostic.places.first_mut();
        if let Some(place) = place.filter(|place| place.text.trim() == echo.trim()) {
            place.column = (indent(&place.text) + indent(caret)).checked_sub(indent(echo));
        }
    }
    diagnostic
        .notes
        .extend(notes.iter().map(|note| note.trim().to_owned()));
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
