//! Turns the simulator's errors and findings into ours, tied to the lines of their source.

use simt::{LaunchError, MemoryError, TextureError};

use crate::{Error, Source};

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
