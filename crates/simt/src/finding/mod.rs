//! What the checks report.

mod fold;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use self::fold::{Findings, Likeness};
use crate::kernel::Place;

/// One fault in a kernel, told through the first thread that showed it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Which check found it.
    pub kind: FindingKind,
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
    /// How many more like it were folded in.
    pub repeats: u64,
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

/// The kinds of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// An access outside its buffer or array.
    OutOfBounds,
    /// An access at an address that is no multiple of its size.
    Misaligned,
    /// Two accesses to one place, at least one a write, that nothing orders.
    Race,
    /// Threads that wait for others that never come.
    Barrier,
    /// A value that nothing wrote reached an output, an address or a branch.
    Uninitialized,
    /// A failed `assert`, or a trap.
    Assert,
    /// The kernel can never end.
    Hang,
    /// The kernel used up the instruction budget.
    Timeout,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::OutOfBounds => "out-of-bounds",
            Self::Misaligned => "misaligned",
            Self::Race => "race",
            Self::Barrier => "barrier",
            Self::Uninitialized => "uninitialized",
            Self::Assert => "assert",
            Self::Hang => "hang",
            Self::Timeout => "timeout",
        })
    }
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// The kernel is wrong.
    Error,
    /// The kernel relies on something that cards do not promise.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

impl Finding {
    /// An error at `place`. If that is inside a helper, the call is a related line.
    pub(crate) fn new(kind: FindingKind, message: String, place: &Place, label: String) -> Self {
        Self {
            kind,
            severity: Severity::Error,
            message,
            file: place.line.file.to_string(),
            line: place.line.number,
            label,
            related: Vec::new(),
            repeats: 0,
        }
        .with_caller_of(place)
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

    fn with_caller_of(mut self, place: &Place) -> Self {
        let call = place.caller.as_ref().map(|caller| Related {
            file: caller.file.to_string(),
            line: caller.number,
            label: "called from here".to_owned(),
        });
        let call = call.filter(|call| !self.related.contains(call));
        self.related.extend(call);
        self
    }
}
