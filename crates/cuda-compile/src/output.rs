//! What a compiler is asked for, and what it gives.

use diagnostic::{Diagnostic, Error, Result};

/// The most warnings that are read from one compilation's log.
pub(crate) const MAX_WARNINGS: usize = 50;

/// What to make, for a card of which compute capability: 90 for 9.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Unoptimised PTX, in which every access that the source makes is still there to be checked.
    Debug(u32),
    /// Optimised PTX, which does the work that a card would do.
    Optimized(u32),
    /// Machine code.
    Card(u32),
}

/// A compiled program.
#[derive(Debug)]
pub struct Compiled {
    /// Its PTX.
    pub ptx: String,
    /// Its machine code; empty unless the target is a card.
    pub cubin: Vec<u8>,
    /// The first things that the compiler warned of.
    pub warnings: Vec<Diagnostic>,
    /// Everything that the compiler said, which for a card includes each kernel's register count.
    pub log: String,
}

impl Compiled {
    /// Its PTX, as a typed program.
    pub fn program(&self) -> Result<ptx::Module> {
        ptx::parse(&self.ptx).map_err(|error| {
            Error::Unsupported(format!("the compiler's PTX cannot be read: {error}"))
        })
    }
}

/// What the compiler made of a program.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Output {
    pub(crate) log: String,
    pub(crate) ptx: String,
    pub(crate) cubin: Vec<u8>,
}

impl Output {
    pub(crate) fn succeeded(&self) -> bool {
        !self.ptx.is_empty()
    }
}
