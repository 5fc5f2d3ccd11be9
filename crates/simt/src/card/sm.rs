//! What one streaming multiprocessor holds, by compute capability. The figures are those of
//! NVIDIA's tuning guides.

use serde::{Deserialize, Serialize};

const KIB: u32 = 1024;

/// What one streaming multiprocessor has to share among its resident blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sm {
    /// The most warps that it holds.
    pub max_warps: u32,
    /// The most blocks that it holds.
    pub max_blocks: u32,
    /// The lecture's SM has none, and so never runs out of registers or shared memory.
    pub(crate) storage: Option<Storage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Storage {
    pub(crate) shared_bytes: u32,
    /// A block is given shared memory this many bytes at a time.
    pub(crate) shared_unit: u32,
    /// What the driver takes for itself in every block.
    pub(crate) shared_reserve: u32,
}

impl Sm {
    /// The SM of the textbook exercise: 1,536 threads and 8 blocks, and no other limit.
    pub const LECTURE: Self = Self {
        max_warps: 48,
        max_blocks: 8,
        storage: None,
    };

    /// The SM of a compute capability, 90 for 9.0, if it is one that we know.
    pub const fn of_capability(capability: u32) -> Option<Self> {
        let (max_warps, max_blocks, shared_kib) = match capability {
            75 => (32, 16, 64),
            80 => (64, 32, 164),
            86 => (48, 16, 100),
            87 => (48, 16, 164),
            89 | 120 | 121 => (48, 24, 100),
            90 | 100 | 103 => (64, 32, 228),
            _ => return None,
        };
        Some(Self::new(
            capability,
            max_warps,
            max_blocks,
            shared_kib * KIB,
        ))
    }

    /// An SM with the limits that a driver reports.
    pub const fn new(capability: u32, max_warps: u32, max_blocks: u32, shared_bytes: u32) -> Self {
        let (shared_unit, shared_reserve) = if capability < 80 {
            (256, 0)
        } else {
            (128, KIB)
        };
        let storage = Storage {
            shared_bytes,
            shared_unit,
            shared_reserve,
        };
        Self {
            max_warps,
            max_blocks,
            storage: Some(storage),
        }
    }

    /// Its shared memory.
    pub const fn shared_bytes(&self) -> u32 {
        match self.storage {
            Some(storage) => storage.shared_bytes,
            None => u32::MAX,
        }
    }

    /// How much of that the driver takes in every block.
    pub const fn reserved_shared_bytes(&self) -> u32 {
        match self.storage {
            Some(storage) => storage.shared_reserve,
            None => 0,
        }
    }
}
