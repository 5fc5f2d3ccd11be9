//! Turns the simulator's errors and findings into ours, tied to the lines of their source.

use simt::{LaunchError, MemoryError, TextureError};

use crate::{Diagnostic, Error, Place, Source, text};

pub(super) fn launch_error(error: LaunchError, source: &Source) -> Error {
    match error {
        LaunchError::Invalid(reason) => Error::Launch(reason),
        LaunchError::Stopped(_) => Error::Stopped,
        LaunchError::Unsupported { name, file, line } => {
            let file = source.place(&file, line).file;
            Error::Unsupported(format!(
                "the simulator cannot run `{name}`, at {file}:{line}; that needs a card"
            ))
        }
    }
}

pub(super) fn memory_error(error: MemoryError) -> Error {
    let (label, needed, available) = match error {
        MemoryError::TooLarge { label, bytes } => (label, bytes, simt::MAX_BUFFER_BYTES),
        MemoryError::OutOfMemory {
            label, bytes, left, ..
        } => (label, bytes, left),
        other => return Error::Launch(other.to_string()),
    };
    Error::OutOfMemory {
        label,
        needed,
        available,
    }
}

pub(super) fn texture_error(error: TextureError) -> Error {
    Error::Launch(error.to_string())
}

pub(super) fn diagnostic(finding: simt::Finding, source: &Source) -> Diagnostic {
    let related = finding
        .related
        .into_iter()
        .map(|other| (other.file, other.line, other.label));
    let lines = [(finding.file, finding.line, finding.label)]
        .into_iter()
        .chain(related);
    let places = lines.filter(|(_, line, _)| *line > 0);
    let repeats =
        (finding.repeats > 0).then(|| format!("{} more like it", text::count(finding.repeats)));
    Diagnostic {
        severity: finding.severity,
        kind: finding.kind,
        message: finding.message,
        places: places
            .map(|(file, line, label)| Place {
                label,
                ..source.place(&file, line)
            })
            .collect(),
        notes: finding.help.into_iter().chain(repeats).collect(),
    }
}
