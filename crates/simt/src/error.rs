//! Why a request to the machine failed.

use diagnostic::Kind;
use thiserror::Error;

use crate::MAX_BUFFER_BYTES;

/// Why memory could not be allocated or reached from outside a kernel.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum MemoryError {
    /// One buffer would pass [`MAX_BUFFER_BYTES`].
    #[error(
        "`{label}` needs {bytes} bytes, and the simulator's limit is {MAX_BUFFER_BYTES} a buffer"
    )]
    TooLarge {
        /// The buffer's name.
        label: String,
        /// Its size.
        bytes: u64,
    },
    /// The buffers together would pass the machine's limit.
    #[error("`{label}` needs {bytes} bytes, and only {left} of the simulator's {limit} are left")]
    OutOfMemory {
        /// The buffer's name.
        label: String,
        /// Its size.
        bytes: u64,
        /// The bytes not in use.
        left: u64,
        /// The machine's limit.
        limit: u64,
    },
    /// The address is in no buffer, or is not the start of one where that is needed.
    #[error("{0:#x} is not the address of a buffer")]
    NotABuffer(u64),
    /// The buffer is gone.
    #[error("`{0}` has been freed")]
    Freed(String),
    /// The range leaves its buffer.
    #[error("{bytes} bytes from byte {offset} do not fit in `{label}`, which has {size}")]
    OutOfRange {
        /// The buffer's name.
        label: String,
        /// Where the range starts.
        offset: i64,
        /// The length of the range.
        bytes: u64,
        /// The size of the buffer.
        size: u64,
    },
}

/// Why a kernel did not run to its end.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum LaunchError {
    /// There is no such kernel, or the shape or the arguments do not suit it. Nothing ran.
    #[error("{0}")]
    Invalid(String),
    /// A thread came to something that the simulator cannot run.
    #[error("the simulator cannot run `{name}` ({file}:{line})")]
    Unsupported {
        /// The instruction or function.
        name: String,
        /// The source file that uses it.
        file: String,
        /// Its line there, or 0 if the code has no line information.
        line: u32,
    },
    /// The kernel could not go on. The machine's findings say why.
    #[error("the kernel was stopped by a finding of kind `{0}`")]
    Stopped(Kind),
}
