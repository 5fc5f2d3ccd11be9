//! Reads clang's log into diagnostics that point at the author's own files.
//!
//! ```text
//! scan.cu:12:10: error: no matching function for call to 'add'
//! ./sums.cuh:3:16: note: candidate function not viable: requires 2 arguments, but 1 was provided
//! ```

use std::path::Path;

use diagnostic::{Diagnostic, Kind, Place, Severity};

use crate::Source;
use crate::output::MAX_WARNINGS;
use crate::prelude::PRELUDE_NAME;

/// The most notes that one diagnostic keeps.
const MAX_NOTES: usize = 4;

pub(crate) fn parse(log: &str, source: &Source) -> Vec<Diagnostic> {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    let (mut warnings, mut is_wanted) = (0, true);
    let wanted = log.lines().filter(|line| {
        if line.contains("error: ") {
            is_wanted = true;
        } else if line.contains("warning: ") {
            warnings += 1;
            is_wanted = warnings <= MAX_WARNINGS;
        }
        is_wanted
    });
    for (place, level, message) in wanted.filter_map(|line| entry(line, source)) {
        match (level, diagnostics.last_mut()) {
            ("note", Some(last)) => add_note(last, place, message),
            ("note", None) => {}
            _ => diagnostics.push(diagnostic(place, level, message)),
        }
    }
    // `main` is compiled under another name, and so loses its right to return nothing.
    diagnostics.retain(|it| it.is_error() || !is_about_main(it, source));
    diagnostics
}

/// Reads `file:line:column: level: message`. There is no place if the file is ours or clang's.
fn entry<'a>(line: &'a str, source: &Source) -> Option<(Option<Place>, &'static str, &'a str)> {
    let levels = ["error", "warning", "note"].into_iter();
    let found = levels.filter_map(|level| Some((line.find(&format!("{level}: "))?, level)));
    let (start, level) = found.min()?;
    let (before, message) = (&line[..start], &line[start + level.len() + 2..]);
    Some((place(before, source), level, message))
}

fn place(text: &str, source: &Source) -> Option<Place> {
    let mut parts = text.split(':');
    let file = parts.next()?.trim_start_matches("./");
    let line = parts
        .next()?
        .parse()
        .ok()
        .filter(|_| file != PRELUDE_NAME && !file.starts_with('<'))?;
    let mut place = source.place(file, line);
    // Clang counts bytes, from 1.
    let bytes = parts.next()?.parse::<usize>().ok()?.saturating_sub(1);
    place.column = place.text.get(..bytes).map(|before| before.chars().count());
    Some(place)
}

fn diagnostic(place: Option<Place>, level: &str, message: &str) -> Diagnostic {
    let message = message.split(" [-W").next().unwrap_or_default();
    let (message, guess) = match message.split_once("; did you mean ") {
        Some((message, guess)) => (message, Some(format!("did you mean {guess}"))),
        None => (message, None),
    };
    Diagnostic {
        severity: if level == "warning" {
            Severity::Warning
        } else {
            Severity::Error
        },
        places: Vec::from_iter(place),
        notes: Vec::from_iter(guess),
        ..Diagnostic::error(Kind::Compile, in_common_words(message))
    }
}

/// A missing name is reported in NVRTC's words, since more advice hangs on those.
fn in_common_words(message: &str) -> String {
    let between = |start, end| message.strip_prefix(start)?.strip_suffix(end);
    between("use of undeclared identifier '", "'")
        .or_else(|| between("no member named '", "' in the global namespace"))
        .map_or_else(
            || message.to_owned(),
            |name| format!("identifier \"{name}\" is undefined"),
        )
}

/// An error inside the shim takes the place of its first note that is outside.
fn add_note(diagnostic: &mut Diagnostic, place: Option<Place>, message: &str) {
    let note = match place {
        Some(place) if diagnostic.places.is_empty() => return diagnostic.places.push(place),
        Some(place) => format!("{}:{}: {message}", place.file, place.line),
        None if message.starts_with("candidate function") => message.to_owned(),
        None => return,
    };
    if diagnostic.notes.len() < MAX_NOTES && !diagnostic.notes.contains(&note) {
        diagnostic.notes.push(note);
    }
}

/// Clang points at the closing brace, so the function is the last that starts in the margin above.
fn is_about_main(warning: &Diagnostic, source: &Source) -> bool {
    let heading = || {
        let place = warning.places.first()?;
        let (_, text) = source
            .files()
            .find(|(path, _)| *path == Path::new(&place.file))?;
        let above = text.lines().take(place.line as usize);
        above
            .filter(|line| line.starts_with(char::is_alphabetic))
            .last()
    };
    warning.message.starts_with("non-void function")
        && heading().is_some_and(|it| it.contains(" main("))
}
