//! Something that host code did wrong, on its way to becoming a [`Diagnostic`].

use diagnostic::{Diagnostic, Error, Kind, Place, Severity};

use crate::{Caller, Code, Site};

pub(crate) type Checked<T = ()> = Result<T, Failure>;

/// Why a call of the runtime failed.
pub(crate) enum Failure {
    Mistake(Box<Mistake>),
    /// The device's own error, which belongs to no line.
    Device(Error),
}

pub(crate) struct Mistake {
    kind: Kind,
    severity: Severity,
    /// What a whole program is told.
    pub(crate) code: Code,
    /// Whether a right program may try this, and act on the error.
    pub(crate) may_be_handled: bool,
    message: String,
    related: Vec<(Site, String)>,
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
            severity: Severity::Error,
            code: match kind {
                Kind::Memory => Code::MemoryAllocation,
                Kind::Unsupported => Code::NotSupported,
                _ => Code::InvalidValue,
            },
            may_be_handled: matches!(kind, Kind::Launch | Kind::Memory),
            message: message.into(),
            related: Vec::new(),
            advice: None,
        }
    }

    pub(crate) fn giving(self, code: Code) -> Self {
        Self { code, ..self }
    }

    pub(crate) fn handleable(self) -> Self {
        Self {
            may_be_handled: true,
            ..self
        }
    }

    /// Whether a card refuses this too, unlike a limit of our own or something that we lack.
    pub(crate) fn is_refusal(&self) -> bool {
        matches!(self.kind, Kind::Host | Kind::Launch | Kind::OutOfBounds)
    }

    pub(crate) fn into_warning(self) -> Self {
        Self {
            severity: Severity::Warning,
            ..self
        }
    }

    /// Adds another line that plays a part, if there is one.
    pub(crate) fn related(mut self, site: Option<&Site>, label: impl Into<String>) -> Self {
        self.related
            .extend(site.map(|site| (site.clone(), label.into())));
        self
    }

    pub(crate) fn advise(mut self, advice: impl Into<String>) -> Self {
        self.advice = Some(advice.into());
        self
    }

    pub(crate) fn at(self, site: &Site, caller: &dyn Caller) -> Diagnostic {
        let sites = [(site.clone(), String::new())]
            .into_iter()
            .chain(self.related);
        let places = sites
            .filter(|(site, _)| site.line > 0)
            .map(|(site, label)| Place {
                label,
                ..caller.place(&site)
            });
        Diagnostic {
            severity: self.severity,
            places: places.collect(),
            notes: self.advice.into_iter().collect(),
            ..Diagnostic::error(self.kind, self.message)
        }
    }
}

impl Failure {
    pub(crate) fn at(self, site: &Site, caller: &dyn Caller) -> Error {
        match self {
            Self::Mistake(mistake) => Error::Host(Box::new(mistake.at(site, caller))),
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
