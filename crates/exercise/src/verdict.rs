//! What one run showed.

use std::fmt;
use std::path::Path;

use gpu_common::{Diagnostic, Error, Kind, Lead, Result, Severity};
use image::RgbImage;
use serde::{Deserialize, Serialize};

use crate::{Mismatch, Picture};

/// The longest side of an embedded picture of a right image, and of a wrong one.
const RIGHT_SIDE: u32 = 256;
const WRONG_SIDE: u32 = 1024;

/// How a case ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// The output is right, and nothing worse than a warning was found.
    Correct,
    /// The output is wrong, or an error was found on the way to it.
    Wrong,
    /// The file is missing, or is still the starter.
    NotStarted,
    /// The file does not compile, or its kernels do not fit their launches.
    CompileError,
    /// The simulator cannot run this code.
    Unsupported,
    /// A launch was refused, or brought the device down.
    Crashed,
    /// A kernel hung, or ran past its limit.
    Timeout,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Correct => "correct",
            Self::Wrong => "wrong",
            Self::NotStarted => "not started",
            Self::CompileError => "compile error",
            Self::Unsupported => "unsupported",
            Self::Crashed => "crashed",
            Self::Timeout => "timeout",
        })
    }
}

/// A status, with its reasons.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    /// How the case ended.
    pub status: Status,
    /// Whether the output was right. It can be, even though a race or an overrun was found.
    pub output_is_right: bool,
    /// Whether the device found an error, such as a race or an overrun.
    pub has_error_finding: bool,
    /// Whether it failed, but has been [forgiven](Self::forgive).
    #[serde(default)]
    pub is_forgiven: bool,
    /// Everything that there is to say, errors first. A wrong output has the kind `output`.
    pub diagnostics: Vec<Diagnostic>,
    /// What the kernels printed.
    pub printed: String,
    /// Its pictures, after [`Self::embed_pictures`].
    pub embedded: Vec<Picture>,
    #[serde(skip)]
    pictures: Vec<(&'static str, RgbImage)>,
}

impl Verdict {
    /// The verdict on a run that gave no output.
    pub fn failed(status: Status, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            status,
            output_is_right: false,
            has_error_finding: false,
            is_forgiven: false,
            diagnostics,
            printed: String::new(),
            embedded: Vec::new(),
            pictures: Vec::new(),
        }
    }

    /// The verdict on a run that ended in `error`, unless that is an error of set-up.
    pub fn of_error(error: Error) -> Result<Self> {
        let (status, kind) = match error {
            Error::Compile(diagnostics) => {
                return Ok(Self::failed(Status::CompileError, diagnostics));
            }
            Error::Stopped => return Ok(Self::failed(Status::Wrong, Vec::new())),
            Error::Host(mistake) => {
                let mut verdict = Self::failed(Status::Wrong, Vec::new());
                verdict.add_findings(vec![*mistake]);
                return Ok(verdict);
            }
            Error::Signature(_) => (Status::CompileError, Kind::Signature),
            Error::Launch(_) => (Status::Crashed, Kind::Launch),
            Error::OutOfMemory { .. } => (Status::Crashed, Kind::Memory),
            Error::Crashed(_) => (Status::Crashed, Kind::Crash),
            Error::Unsupported(_) => (Status::Unsupported, Kind::Unsupported),
            _ => return Err(error),
        };
        Ok(Self::failed(
            status,
            vec![Diagnostic::error(kind, error.to_string())],
        ))
    }

    /// The verdict on an output, before any findings are added.
    pub fn of_comparison(comparison: Result<(), Mismatch>) -> Self {
        match comparison {
            Ok(()) => Self {
                output_is_right: true,
                ..Self::failed(Status::Correct, Vec::new())
            },
            Err(mismatch) => {
                let wrong = Diagnostic {
                    lead: mismatch.element().map(|it| Lead::Element(it.to_owned())),
                    notes: mismatch.notes,
                    ..Diagnostic::error(Kind::Output, mismatch.summary)
                };
                Self {
                    pictures: mismatch.pictures,
                    ..Self::failed(Status::Wrong, vec![wrong])
                }
            }
        }
    }

    /// Adds the picture of a right output. A wrong one has brought its own.
    pub(crate) fn or_showing(mut self, picture: impl FnOnce() -> Option<RgbImage>) -> Self {
        if self.output_is_right {
            self.pictures
                .extend(picture().map(|picture| ("actual", picture)));
        }
        self
    }

    /// Puts the device's findings first, since they are the likely cause of a wrong output.
    pub fn add_findings(&mut self, findings: Vec<Diagnostic>) {
        self.has_error_finding |= findings.iter().any(Diagnostic::is_error);
        self.diagnostics.splice(0..0, findings);
        self.diagnostics
            .sort_by_key(|diagnostic| diagnostic.severity);
        if self.has_error(Kind::Hang) || self.has_error(Kind::Timeout) {
            self.status = Status::Timeout;
        } else if self.status == Status::Correct && self.has_error_finding {
            self.status = Status::Wrong;
        }
    }

    /// Joins the simulator's verdict on a case with a card's. Both must pass, unless the simulator
    /// could not run the code. Where both fail, the simulator's account is the more useful.
    pub fn and_on_card(self, card: Self) -> Self {
        if self.status == Status::Unsupported || (self.is_correct() && !card.is_correct()) {
            return card;
        }
        if self.output_is_right && !card.output_is_right {
            let diagnostics = [self.diagnostics, card.diagnostics].concat();
            return Self {
                diagnostics,
                has_error_finding: self.has_error_finding,
                ..card
            };
        }
        self
    }

    /// Lets the case pass. Each of its errors becomes a warning, with this note.
    pub fn forgive(&mut self, note: &str) {
        for error in self.diagnostics.iter_mut().filter(|it| it.is_error()) {
            error.severity = Severity::Warning;
            error.notes.push(note.to_owned());
        }
        (self.status, self.has_error_finding, self.is_forgiven) = (Status::Correct, false, true);
    }

    /// The verdict on a large run, if it shows a fault. To meet a limit of the simulator's is none,
    /// since a card has other limits.
    pub(crate) fn beyond_limits(mut self) -> Option<Self> {
        let limits = [Kind::Timeout, Kind::Memory, Kind::Unsupported];
        let was_cut_short = limits.iter().any(|&limit| self.has_error(limit));
        self.diagnostics.retain(|it| !limits.contains(&it.kind));
        self.errors().next()?;
        if was_cut_short {
            self.status = Status::Wrong;
        }
        self.printed.clear();
        Some(self)
    }

    /// For a run whose output was not seen. That is taken to be right, unless a launch was refused.
    pub(crate) fn presume_output(&mut self) {
        self.output_is_right = !self.has_error(Kind::Launch);
    }

    /// Whether the case passed.
    pub fn is_correct(&self) -> bool {
        self.status == Status::Correct
    }

    /// The diagnostics that are errors.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.is_error())
    }

    /// Whether an error of this kind was found.
    pub fn has_error(&self, kind: Kind) -> bool {
        self.errors().any(|error| error.kind == kind)
    }

    /// Whether this code must be kept off a card, which it could hang.
    pub fn could_hang_a_card(&self) -> bool {
        self.status == Status::Timeout || self.has_error(Kind::Barrier)
    }

    /// Encodes its pictures, so that they go wherever the verdict is sent.
    pub fn embed_pictures(&mut self) {
        let side = if self.output_is_right {
            RIGHT_SIDE
        } else {
            WRONG_SIDE
        };
        let pictures = self.pictures.iter();
        self.embedded = pictures
            .filter_map(|(name, image)| Picture::new(name, image, side))
            .collect();
    }

    /// Writes the pictures of a wrong image, as `<name>-actual.png` and so on, and says where.
    pub fn save_pictures(&mut self, folder: &Path, name: &str) {
        let Some(wrong) = self
            .diagnostics
            .iter_mut()
            .find(|it| it.kind == Kind::Output)
        else {
            return;
        };
        for (what, picture) in self.pictures.drain(..) {
            let file = folder.join(format!("{name}-{what}.png"));
            let saved = std::fs::create_dir_all(folder)
                .map_err(Into::into)
                .and_then(|()| picture.save(&file));
            wrong.notes.push(match saved {
                Ok(()) => format!("{what}: {}", file.display()),
                Err(error) => format!("cannot write {}: {error}", file.display()),
            });
        }
    }
}
