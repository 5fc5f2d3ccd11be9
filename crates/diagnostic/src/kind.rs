//! The sorts of thing that a diagnostic can be about.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What sort of fault a [`Diagnostic`](crate::Diagnostic) is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// An access or a copy outside its buffer or array.
    OutOfBounds,
    /// An access at an address that is no multiple of its size.
    Misaligned,
    /// Two accesses to one place, at least one a write, that nothing orders.
    Race,
    /// Threads that wait for others that never come.
    Barrier,
    /// A value that nothing wrote reached an output, an address or a branch.
    Uninitialized,
    /// A failed `assert`, or a trap.
    Assert,
    /// A kernel that can never end.
    Hang,
    /// Code that used up its instructions or its time.
    Timeout,
    /// Host code that misuses the CUDA runtime, or a pointer that is on the wrong side of the bus.
    Host,
    /// Memory that is never freed.
    Leak,
    /// A launch that the card would refuse.
    Launch,
    /// An allocation that does not fit.
    Memory,
    /// A kernel that brought down the card, or the process that ran it.
    Crash,
    /// More printed text than the limit.
    Printf,
    /// A wrong result.
    Output,
    /// What the compiler says.
    Compile,
    /// A kernel or host function that is missing, or has other parameters than it is given.
    Signature,
    /// Something that the simulator cannot run, though a card may.
    Unsupported,
}

/// Its name in reports and in JSON, such as `out-of-bounds`.
impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
