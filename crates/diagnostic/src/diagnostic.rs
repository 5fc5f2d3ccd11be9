//! One shape for everything said about a line of CUDA, by the compiler or by the simulator.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Kind, Lead, text};

/// Whether a diagnostic costs marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The code is wrong.
    Error,
    /// The code deserves a second look.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A message, with the lines of source that it is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// What sort of fault this is.
    pub kind: Kind,
    /// What is wrong, in one sentence.
    pub message: String,
    /// The line at fault, then any others that play a part.
    pub places: Vec<Place>,
    /// Further lines of explanation or advice.
    pub notes: Vec<String>,
    /// Where to look for its cause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lead: Option<Lead>,
}

/// A line of source, and the part that it plays in a [`Diagnostic`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The file's path, as its author knows it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// The character to point at, counted from 0.
    pub column: Option<usize>,
    /// The line itself.
    pub text: String,
    /// What happens there.
    pub label: String,
}

impl Diagnostic {
    /// An error that is not yet tied to any line.
    pub fn error(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            kind,
            message: message.into(),
            places: Vec::new(),
            notes: Vec::new(),
            lead: None,
        }
    }

    /// Whether this is an error, and not a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The source lines, with their numbers on the left and their labels lined up on the right.
    fn excerpt(&self, gutter: usize) -> Vec<String> {
        let shown = |place: &Place| place.text.trim_end().replace('\t', " ");
        let width = self
            .places
            .iter()
            .map(|place| shown(place).chars().count())
            .max()
            .unwrap_or(0);
        let mut lines = Vec::new();
        let mut file = None;
        for place in &self.places {
            if file.replace(&place.file) != Some(&place.file) {
                lines.push(format!("{:gutter$}--> {}:{}", "", place.file, place.line));
            }
            let line = format!(
                "{:gutter$} | {:width$}    {}",
                place.line,
                shown(place),
                place.label
            );
            lines.push(line.trim_end().to_owned());
            if let Some(column) = place.column {
                lines.push(format!("{:gutter$} | {:column$}^", "", ""));
            }
        }
        lines
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = self.severity;
        let digits = self.places.iter().map(|place| place.line.to_string().len());
        let gutter = digits.fold(2, usize::max);

        let mut lines = vec![format!("{severity}[{}]: {}", self.kind, self.message)];
        lines.extend(self.excerpt(gutter));
        lines.extend(
            self.notes
                .iter()
                .map(|note| format!("{:gutter$} = {note}", "")),
        );
        f.write_str(&text::printable(&lines.join("\n")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_line_up_and_escapes_are_defused() {
        let place = |line, text: &str, label: &str| Place {
            file: "a.cu".into(),
            line,
            column: None,
            text: text.into(),
            label: label.into(),
        };
        let mut race = Diagnostic::error(Kind::Race, "`s` is overwritten");
        race.places = vec![
            place(9, "s[i] = 1;", "write"),
            place(52, "x = s[0] + 1;", "read"),
        ];
        race.notes.push("\x1b[2J".into());
        let expected = [
            "error[race]: `s` is overwritten",
            "  --> a.cu:9",
            " 9 | s[i] = 1;        write",
            "52 | x = s[0] + 1;    read",
            "   = \u{fffd}[2J",
        ];
        assert_eq!(race.to_string(), expected.join("\n"));
    }
}
