//! Something that a host function did wrong, on its way to becoming a [`Diagnostic`].

use std::rc::Rc;

use crate::{Diagnostic, Error, Kind, Place, Severity, Source};

pub(super) type Checked<T = ()> = Result<T, Failure>;

/// Why a call of the runtime ended the run.
pub(super) enum Failure {
    Mistake(Box<Mistake>),
    /// The device's own error, which belongs to no line.
    Device(Error),
}

/// A line of the program, under the compiler's name for its file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    pub(super) file: Rc<str>,
    pub(super) line: u32,
}

pub(super) struct Mistake {
    kind: Kind,
    message: String,
    related: Vec<(Site, &'static str)>,
    advice: Option<String>,
}

impl Mistake {
    /// A misuse of the runtime.
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self::of_kind(Kind::Host, message)
    }

    pub(super) fn of_kind(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            related: Vec::new(),
            advice: None,
        }
    }

    /// Adds another line that plays a part, if there is one.
    pub(super) fn related(mut self, site: &Option<Site>, label: &'static str) -> Self {
        self.related.extend(site.clone().map(|site| (site, label)));
        self
    }

    pub(super) fn advise(mut self, advice: impl Into<String>) -> Self {
        self.advice = Some(advice.into());
        self
    }

    pub(super) fn error_at(self, site: &Site, source: &Source) -> Diagnostic {
        let sites = [(site.clone(), "")].into_iter().chain(self.related);
        let places = sites
            .filter(|(site, _)| site.line > 0)
            .map(|(site, label)| Place {
                label: label.to_owned(),
                ..source.place(&site.file, site.line)
            });
        Diagnostic {
            places: places.collect(),
            notes: self.advice.into_iter().collect(),
            ..Diagnostic::error(self.kind, self.message)
        }
    }

    pub(super) fn warning_at(self, site: &Site, source: &Source) -> Diagnostic {
        Diagnostic {
            severity: Severity::Warning,
            ..self.error_at(site, source)
        }
    }
}

impl Failure {
    pub(super) fn at(self, site: &Site, source: &Source) -> Error {
        match self {
            Self::Mistake(mistake) => Error::Host(Box::new(mistake.error_at(site, source))),
            Self::Device(error) => error,
        }
    }
}

impl From<Mistake> for Failure {
    fn from(mistake: Mistake) -> Self {
        Self::Mistake(Box::new(mistake))
    }
}

/// What the device refuses is the fault of the line that asked for it.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Launch(reason) | Error::Signature(reason) => {
                Mistake::of_kind(Kind::Launch, reason).into()
            }
            Error::OutOfMemory { .. } => Mistake::of_kind(Kind::Memory, error.to_string()).into(),
            other => Self::Device(other),
        }
    }
}
