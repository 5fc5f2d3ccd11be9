//! Remembers the reads that junk came from, so that a finding can name one many launches later.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use diagnostic::{Kind, Severity, Thread};

use crate::finding::{Findings, Likeness};
use crate::kernel::Place;
use crate::memory::states::{MAX_ORIGIN, Origin};
use crate::{Finding, Related};

/// Numbers the lines that read junk. All cores share it, so the numbers themselves mean nothing.
#[derive(Default)]
pub(crate) struct OriginNumbers(Mutex<HashMap<(Place, String), Origin>>);

impl OriginNumbers {
    /// The number of reading `variable` at `place`. If they run out, the last is used again.
    pub(super) fn of(&self, place: &Place, variable: &str) -> Origin {
        let mut numbers = self.lock();
        let next = (numbers.len() + 1).min(MAX_ORIGIN.into()) as Origin;
        *numbers
            .entry((place.clone(), variable.to_owned()))
            .or_insert(next)
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<(Place, String), Origin>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One read of junk, as an example of its origin.
pub(crate) struct Example {
    /// The lowest is kept.
    pub(super) rank: u64,
    pub(super) place: Place,
    pub(super) launch: u64,
    /// Who read it, and the same in words.
    pub(super) thread: (Thread, String),
    pub(super) source: Source,
}

/// How junk came to be.
pub(super) enum Source {
    /// This element of device memory was read.
    Global(String),
    Shared(String),
    /// This element was read, of this local array.
    Local(String, String),
    /// This variable was read.
    Unset(String),
    Division,
    /// A shuffle read this lane, which was absent.
    Lane(u32),
}

impl Source {
    fn severity(&self) -> Severity {
        match self {
            // What it gets is undefined, though it often passes for zero.
            Self::Lane(_) => Severity::Warning,
            _ => Severity::Error,
        }
    }

    /// What happened, up to the subject of what came of it.
    fn story(&self) -> String {
        match self {
            Self::Global(element) | Self::Shared(element) | Self::Local(element, _) => {
                format!("`{element}` is read before anything is written to it, and the value")
            }
            Self::Unset(name) => format!("`{name}` has no value when it is read, and the result"),
            Self::Division => "an integer is divided by zero, and the result".to_owned(),
            Self::Lane(lane) => {
                format!("a shuffle reads lane {lane}, which takes no part in it, and the value")
            }
        }
    }

    fn help(&self) -> Option<String> {
        match self {
            Self::Local(_, array) => Some(format!(
                "each thread has its own `{array}`, which starts with no values; if the block is to fill it together, declare it `__shared__`"
            )),
            Self::Unset(name) => Some(format!(
                "a variable does not start as zero: give `{name}` a value where it is declared"
            )),
            _ => None,
        }
    }
}

/// What junk was used for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    Address,
    Branch,
    /// It was left in this output.
    Output(String),
}

/// Junk of one origin that was put to one use.
pub(crate) struct Misuse {
    pub(super) rank: u64,
    pub(super) count: u64,
    /// Who used it; or for an output, the first element that it spoiled.
    pub(super) detail: String,
}

/// Reads of junk, and what came of them.
#[derive(Default)]
pub(crate) struct JunkLog {
    pub(super) examples: HashMap<Origin, Example>,
    pub(super) misuses: std::collections::BTreeMap<(Origin, Option<Place>, Use), Misuse>,
}

impl JunkLog {
    /// Says which launch its reads come from.
    pub(crate) fn set_launch(&mut self, launch: u64) {
        self.examples.values_mut().for_each(|it| it.launch = launch);
    }

    /// Folds in `other`, adding `rank` to its ranks.
    pub(crate) fn absorb(&mut self, other: Self, rank: u64) {
        for (origin, mut example) in other.examples {
            example.rank += rank;
            if self
                .examples
                .get(&origin)
                .is_none_or(|known| known.rank > example.rank)
            {
                self.examples.insert(origin, example);
            }
        }
        for (key, misuse) in other.misuses {
            self.note(key, misuse.rank + rank, misuse.count, || misuse.detail);
        }
    }

    /// Notes that junk was left in an element of an output.
    pub(crate) fn note_output(
        &mut self,
        origin: Origin,
        output: &str,
        rank: u64,
        element: impl FnOnce() -> String,
    ) {
        self.note(
            (origin, None, Use::Output(output.to_owned())),
            rank,
            1,
            element,
        );
    }

    pub(super) fn note(
        &mut self,
        key: (Origin, Option<Place>, Use),
        rank: u64,
        count: u64,
        detail: impl FnOnce() -> String,
    ) {
        let first = Misuse {
            rank: u64::MAX,
            count: 0,
            detail: String::new(),
        };
        let known = self.misuses.entry(key).or_insert(first);
        known.count += count;
        if rank < known.rank {
            (known.rank, known.detail) = (rank, detail());
        }
    }

    /// Turns the misuses into findings: one for each origin, told through its first misuse.
    pub(crate) fn report(&mut self, findings: &mut Findings<Place>) {
        let mut misuses: Vec<_> = std::mem::take(&mut self.misuses).into_iter().collect();
        misuses.retain(|((origin, ..), _)| self.examples.contains_key(origin));
        misuses.sort_by_key(|((origin, place, usage), misuse)| {
            (
                misuse.rank,
                self.examples[origin].source.story(),
                place.clone(),
                usage.clone(),
            )
        });
        for ((origin, place, usage), misuse) in misuses {
            let example = &self.examples[&origin];
            let places = [example.place.clone(), example.place.clone()];
            let likeness = Likeness::new(Kind::Uninitialized, places, 0)
                .with_severity(example.source.severity());
            let is_departure = |rank: u64, it: &Finding| {
                (it.kind, it.severity, rank >> 32)
                    == (Kind::Barrier, Severity::Warning, example.rank >> 32)
            };
            let in_shared = matches!(example.source, Source::Shared(_));
            let departure = in_shared.then(|| findings.take(is_departure)).flatten();
            findings.add(likeness, misuse.rank, misuse.count, || {
                let finding = describe(example, place, &usage, &misuse.detail);
                match departure {
                    Some(departure) => blame_departure(finding, departure),
                    None => finding,
                }
            });
        }
        // Junk that is still in memory needs its example, until a later launch has one of its own.
        self.examples
            .values_mut()
            .for_each(|example| example.rank = u64::MAX);
    }
}

fn describe(example: &Example, place: Option<Place>, usage: &Use, detail: &str) -> Finding {
    let (outcome, verb) = match usage {
        Use::Address => ("is used in an address".to_owned(), "used in an address"),
        Use::Branch => ("decides a branch".to_owned(), "branched on"),
        Use::Output(_) => (format!("reaches the output `{detail}`"), ""),
    };
    let message = format!("{} {outcome}", example.source.story());
    let action = if matches!(example.source, Source::Division) {
        "divided"
    } else {
        "read"
    };
    let label = format!("{action} by {}", example.thread.1);
    let finding = Finding {
        help: example.source.help(),
        launch: example.launch,
        ..Finding::new(Kind::Uninitialized, message, &example.place, label).by(example.thread.0)
    };
    match place {
        Some(place) => finding.with(&place, format!("{verb} by {detail}")),
        None => finding,
    }
}

/// Shared memory is nearly always unwritten because of the threads that left: lead with that line.
fn blame_departure(read: Finding, mut departure: Finding) -> Finding {
    departure.kind = read.kind;
    departure.message = format!("some threads leave before a barrier; then {}", read.message);
    let Finding {
        file,
        line,
        label,
        related,
        ..
    } = read;
    for place in [Related { file, line, label }].into_iter().chain(related) {
        if !departure.related.contains(&place) {
            departure.related.push(place);
        }
    }
    departure
}
