//! What a rule gives, and the advice that is made of it.

use std::fmt;

use gpu_common::Place;

use super::change::Change;
use crate::figures::percent;

/// One thing that costs time.
pub(super) struct Fault {
    /// Its name in JSON.
    pub(super) kind: &'static str,
    /// What happens, with its figures.
    pub(super) message: String,
    /// What to try.
    pub(super) remedy: &'static str,
    /// The line of the kernel's file that the message is about, then any others that play a part.
    pub(super) places: Vec<Place>,
    /// What the remedy would do to the launches.
    pub(super) change: Change,
}

/// The faults of one kind, as a student is told of them. The fields are as in a [`Fault`].
pub(crate) struct Advice {
    pub(crate) kind: &'static str,
    pub(crate) message: String,
    pub(crate) remedy: &'static str,
    pub(crate) places: Vec<Place>,
    /// There is none if the advice only says what bounds the run.
    pub(crate) saving: Option<Saving>,
}

/// How much shorter the estimate of the whole run would be.
#[derive(Clone, Copy)]
pub(crate) struct Saving {
    pub(crate) share: f64,
    pub(crate) ms: f64,
}

impl Advice {
    /// Its lines, each after its file and its number.
    pub(crate) fn excerpt(&self) -> Vec<String> {
        let line = |place: &Place| format!("{}:{} | {}", place.file, place.line, place.text.trim());
        self.places.iter().map(line).collect()
    }
}

impl fmt::Display for Saving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (share, ms) = (percent(self.share), self.ms);
        write!(f, "Estimated saving: ~{share} of the run, or ~{ms:.4} ms.")
    }
}
