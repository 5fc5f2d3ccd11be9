//! How many blocks of a kernel fit on one multiprocessor at a time, and what keeps out the next.
//!
//! The rounding is that of the toolkit's
//! `cuda_occupancy.h`. Like the driver's calculator, this gives shared memory as much of the L1
//! cache as it may have. Named barriers, which only inline PTX can use up, are left out.
//!
//! ```
//! use simt::occupancy::{Block, Resource, Sm};
//!
//! let small = Sm::LECTURE.occupancy(Block::of_threads(8 * 8));
//! assert_eq!((small.blocks(), small.warps()), (8, 16));
//! assert_eq!(small.limits().collect::<Vec<_>>(), [Resource::Blocks]);
//! ```

mod cards;

use std::fmt;

pub use self::cards::{CARDS, NamedCard};
use crate::Card;
pub use crate::card::Sm;

/// Each of an SM's schedulers has its own part of the register file, and a warp lives in one part.
const SCHEDULERS: u32 = 4;
const REGISTERS_PER_SCHEDULER: u32 = Card::REGISTERS / SCHEDULERS;
/// A warp is given registers this many at a time.
const REGISTER_UNIT: u32 = 256;

/// What one block of a launch needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// Its threads.
    pub threads: u32,
    /// The registers of each thread; 0 leaves registers out of the sum.
    pub registers: u32,
    /// Its shared memory, static and dynamic together.
    pub shared_bytes: u32,
}

impl Block {
    /// A block that needs nothing but its threads.
    pub const fn of_threads(threads: u32) -> Self {
        Self {
            threads,
            registers: 0,
            shared_bytes: 0,
        }
    }

    /// Its warps, of which the last may be part empty.
    pub const fn warps(self) -> u32 {
        self.threads.div_ceil(Card::WARP_SIZE)
    }
}

impl Sm {
    /// Fits as many of `block` as there is room for. A block that cannot be launched fits 0 times.
    pub fn occupancy(&self, block: Block) -> Occupancy {
        let share = |resource, needed: u64, available: u32| {
            let blocks = u64::from(available).checked_div(needed)? as u32;
            Some(Share {
                resource,
                needed,
                available,
                blocks,
            })
        };
        let warps = Share {
            resource: Resource::Warps,
            needed: block.warps().into(),
            available: self.max_warps,
            blocks: match block.threads {
                1..=Card::MAX_BLOCK_THREADS => self.max_warps / block.warps(),
                _ => 0,
            },
        };
        let mut shares = vec![warps];
        shares.extend(share(Resource::Blocks, 1, self.max_blocks));
        if let Some(storage) = self.storage {
            let shared = u64::from(block.shared_bytes) + u64::from(storage.shared_reserve);
            let shared = shared.next_multiple_of(storage.shared_unit.into());
            shares.extend(register_share(block));
            shares.extend(share(Resource::SharedMemory, shared, storage.shared_bytes));
        }
        Occupancy {
            shares,
            block_warps: block.warps(),
            max_warps: self.max_warps,
        }
    }
}

fn register_share(block: Block) -> Option<Share> {
    let per_warp = u64::from(block.registers) * u64::from(Card::WARP_SIZE);
    let per_warp = per_warp.next_multiple_of(REGISTER_UNIT.into());
    let warps = SCHEDULERS * u64::from(REGISTERS_PER_SCHEDULER).checked_div(per_warp)? as u32;
    let blocks = warps.checked_div(block.warps())?;
    Some(Share {
        resource: Resource::Registers,
        needed: per_warp.saturating_mul(block.warps().into()),
        available: Card::REGISTERS,
        blocks: if block.registers > Card::MAX_THREAD_REGISTERS {
            0
        } else {
            blocks
        },
    })
}

/// How full an SM gets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occupancy {
    shares: Vec<Share>,
    block_warps: u32,
    max_warps: u32,
}

/// One resource, and how far it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// Which one.
    pub resource: Resource,
    /// What a block takes of it, after rounding.
    pub needed: u64,
    /// What the SM has of it.
    pub available: u32,
    /// How many blocks would fit if nothing else ran out.
    pub blocks: u32,
}

/// Something that an SM can run out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// Places for warps.
    Warps,
    /// Places for blocks.
    Blocks,
    /// The register file.
    Registers,
    /// Shared memory, in bytes.
    SharedMemory,
}

impl Occupancy {
    /// The blocks that are resident at a time.
    pub fn blocks(&self) -> u32 {
        self.shares
            .iter()
            .map(|share| share.blocks)
            .min()
            .unwrap_or(0)
    }

    /// The warps that are resident at a time.
    pub fn warps(&self) -> u32 {
        self.blocks() * self.block_warps
    }

    /// The resident warps, as a fraction of the most that the SM holds.
    pub fn fraction(&self) -> f64 {
        f64::from(self.warps()) / f64::from(self.max_warps)
    }

    /// Each resource that the block uses.
    pub fn shares(&self) -> &[Share] {
        &self.shares
    }

    /// The resources that have no room for one more block.
    pub fn limits(&self) -> impl Iterator<Item = Resource> {
        let limiting = self
            .shares
            .iter()
            .filter(|share| share.blocks == self.blocks());
        limiting.map(|share| share.resource)
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warps => "warp slots",
            Self::Blocks => "block slots",
            Self::Registers => "registers",
            Self::SharedMemory => "shared memory",
        })
    }
}
