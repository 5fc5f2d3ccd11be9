//! The operations that a warp hands to the tensor cores, the copy engine or the texture unit.

use ptx::Grouping;

use crate::registers::Slot;
use crate::tensor::{Product, Rearrangement};

/// An index into [`Kernel::accesses`](super::Kernel::accesses).
pub(crate) type Site = u32;

/// An operation on any number of rows, which may make accesses of its own.
pub(crate) struct Task {
    pub(crate) kind: TaskKind,
    pub(crate) sources: Vec<Slot>,
    pub(crate) results: Vec<Slot>,
    /// The accesses that it makes, as often as it needs to. Their rows are its own to fill.
    pub(crate) sites: Vec<Site>,
}

pub(crate) enum TaskKind {
    /// With no rows, the lanes only meet.
    Rearrange(Rearrangement),
    Multiply(Product),
    /// Its sources are the halves of where to and of where from, then the bytes to read. Its sites
    /// are a store, a load, and a load of one byte.
    Copy,
    /// The same, without the last site.
    BulkCopy,
    Group(Grouping),
    ProxyFence,
    /// Its sources are the halves of the object, then the coordinates. Its sites are loads of 1, 2,
    /// 4, 8 and 16 bytes.
    Sample {
        is_fetch: bool,
    },
}

impl Task {
    /// One with no rows and no accesses.
    pub(crate) fn bare(kind: TaskKind) -> Self {
        Self {
            kind,
            sources: Vec::new(),
            results: Vec::new(),
            sites: Vec::new(),
        }
    }
}
