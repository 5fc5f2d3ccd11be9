//! The memory model: how accesses are ordered, and with whom.

/// The part that an access plays in the memory model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    /// An ordinary access.
    Weak,
    /// `.volatile`.
    Volatile,
    /// `.relaxed`.
    Relaxed,
    /// `.acquire`.
    Acquire,
    /// `.release`.
    Release,
    /// `.acq_rel`.
    AcqRel,
}

/// The threads that an access or a fence is ordered with, narrowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// `.cta`.
    Block,
    /// `.gpu`, `membar.gl`.
    Gpu,
    /// `.sys`.
    System,
}
