//! What can go wrong, each with its cause and its fix.

use crate::{Diagnostic, text};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why compiling, allocating or launching failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no usable NVIDIA card.
    #[error("{0}")]
    NoCard(String),
    /// The machine is not set up to do the job. This is never the kernel's fault.
    #[error("{0}")]
    Setup(String),
    /// The source does not compile.
    #[error("{}", join(.0))]
    Compile(Vec<Diagnostic>),
    /// The kernel is missing, or its parameters are not those that it was launched with.
    #[error("{0}")]
    Signature(String),
    /// The device cannot make a launch of this shape, or a copy of this size.
    #[error("{0}")]
    Launch(String),
    /// An allocation does not fit.
    #[error(
        "out of memory: `{label}` needs {} and only {} is available; \
         use a smaller size, or close other programs that use the device",
        text::size(*needed),
        text::size(*available)
    )]
    OutOfMemory {
        /// What the memory was for.
        label: String,
        /// Bytes asked for.
        needed: u64,
        /// Bytes left.
        available: u64,
    },
    /// A kernel brought the card down. The process cannot use the card again.
    #[error("{0}")]
    Crashed(String),
    /// The simulator cannot run this code, though a card may.
    #[error("{0}")]
    Unsupported(String),
    /// The simulator stopped a kernel. The device's findings say why.
    #[error("the simulator stopped the kernel")]
    Stopped,
    /// A host function made a mistake, and was stopped at that line.
    #[error("{0}")]
    Host(Box<Diagnostic>),
}

fn join(diagnostics: &[Diagnostic]) -> String {
    diagnostics
        .iter()
        .map(Diagnostic::to_string)
        .collect::<Vec<_>>()
        .join("\n\n")
}
