//! What the checks report.

mod fold;

use diagnostic::{Diagnostic, Kind, Lead, Severity, Thread, text};
use serde::{Deserialize, Serialize};

pub(crate) use self::fold::{Findings, Likeness};
use crate::kernel::Place;

const CALLER: &str = "called from here";

/// One fault in a kernel, told through the first thread that showed it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Which check found it.
    pub kind: Kind,
    /// Whether the kernel is wrong, or only fragile.
    pub severity: Severity,
    /// What happened, in one sentence.
    pub message: String,
    /// The source file.
    pub file: String,
    /// The line, from 1, or 0 if the code has no line information.
    pub line: u32,
    /// What to write beside that line.
    pub label: String,
    /// Other lines that play a part.
    pub related: Vec<Related>,
    /// How to mend it, where the message does not say.
    #[serde(default)]
    pub help: Option<String>,
    /// How many more like it were folded in.
    pub repeats: u64,
    /// The launch, counted from 1, or 0 for a host thread.
    #[serde(default)]
    pub launch: u64,
    /// The thread that it is told through, and then any that it races with.
    #[serde(default)]
    pub threads: Vec<Thread>,
}

/// Another line that plays a part in a [`Finding`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Related {
    /// The source file.
    pub file: String,
    /// The line, from 1, or 0 if the code has no line information.
    pub line: u32,
    /// What to write beside it.
    pub label: String,
}

impl Finding {
    /// Ties it to the lines of its source, which `look_up` finds by file and number.
    pub fn into_diagnostic(self, look_up: impl Fn(&str, u32) -> diagnostic::Place) -> Diagnostic {
        let related = self
            .related
            .into_iter()
            .map(|other| (other.file, other.line, other.label));
        let lines = [(self.file, self.line, self.label)]
            .into_iter()
            .chain(related);
        let places = lines.filter(|(_, line, _)| *line > 0);
        let repeats =
            (self.repeats > 0).then(|| format!("{} more like it", text::count(self.repeats)));
        Diagnostic {
            severity: self.severity,
            kind: self.kind,
            message: self.message,
            places: places
                .map(|(file, line, label)| diagnostic::Place {
                    label,
                    ..look_up(&file, line)
                })
                .collect(),
            notes: self.help.into_iter().chain(repeats).collect(),
            lead: self
                .threads
                .first()
                .filter(|_| self.launch > 0)
                .map(|&thread| Lead::Thread {
                    launch: self.launch,
                    thread,
                    rival: self.threads.get(1).copied(),
                }),
        }
    }

    /// An error at `place`. If that is inside a helper, the call is a related line.
    pub(crate) fn new(kind: Kind, message: String, place: &Place, label: String) -> Self {
        Self {
            kind,
            severity: Severity::Error,
            message,
            file: place.line.file.to_string(),
            line: place.line.number,
            label,
            related: Vec::new(),
            help: None,
            repeats: 0,
            launch: 0,
            threads: Vec::new(),
        }
        .with_caller_of(place)
    }

    /// Adds a thread that plays a part.
    pub(crate) fn by(mut self, thread: Thread) -> Self {
        self.threads.push(thread);
        self
    }

    /// Adds a related place.
    pub(crate) fn with(mut self, place: &Place, label: String) -> Self {
        self.related.push(Related {
            file: place.line.file.to_string(),
            line: place.line.number,
            label,
        });
        self.with_caller_of(place)
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    /// Its own line and the related ones, leaving out mere callers.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (String, u32)> {
        let related = self
            .related
            .iter()
            .filter(|related| related.label != CALLER);
        related
            .map(|related| (related.file.clone(), related.line))
            .chain([(self.file.clone(), self.line)])
    }

    fn with_caller_of(mut self, place: &Place) -> Self {
        let call = place.caller.as_ref().map(|caller| Related {
            file: caller.file.to_string(),
            line: caller.number,
            label: CALLER.to_owned(),
        });
        let call = call.filter(|call| !self.related.contains(call));
        self.related.extend(call);
        self
    }
}
