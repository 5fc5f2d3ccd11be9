//! Something that a host function did wrong, on its way to becoming a [`Diagnostic`].

use std::rc::Rc;

use cuda_compile::Source;
use diagnostic::{Diagnostic, Error, Kind, Place, Severity};

pub(crate) type Checked<T = ()> = Result<T, Failure>;

/// Why a call of the runtime ended the run.
pub(crate) enum Failure {
    Mistake(Box<Mistake>),
    /// The device's own error, which belongs to no line.
    Device(Error),
}

/// A line of the program, under the compiler's name for its file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site {
    pub(crate) file: Rc<str>,
    pub(crate) line: u32,
}

pub(crate) struct Mistake {
    kind: Kind,
    message: String,
    related: Vec<(Site, &'static str)>,
    advice: Option<String>,
}

impl Mistake {
    /// A misuse of the runtime.
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self::of_kind(Kind::Host, message)
    }

    pub(crate) fn of_kind(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            related: Vec::new(),
            advice: None,
        }
    }

    /// Adds another line that plays a part, if there is one.
    pub(crate) fn related(mut self, site: &Option<Site>, label: &'static str) -> Self {
        self.related.extend(site.clone().map(|site| (site, label)));
        self
    }

    pub(crate) fn advise(mut self, advice: impl Into<String>) -> Self {
        self.advice = Some(advice.into());
        self
    }

    pub(crate) fn error_at(self, site: &Site, source: &Source) -> Diagnostic {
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

    pub(crate) fn warning_at(self, site: &Site, source: &Source) -> Diagnostic {
        Diagnostic {
            severity: Severity::Warning,
            ..self.error_at(site, source)
        }
    }
}

impl Failure {
    pub(crate) fn at(self, site: &Site, source: &Source) -> Error {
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
