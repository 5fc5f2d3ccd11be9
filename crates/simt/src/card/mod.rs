//! The one description of a card, which the compiler, the simulator, the runtime and the time model
//! are all given.

mod sm;

use serde::{Deserialize, Serialize};

pub use self::sm::Sm;

/// A card, as a program can tell it from others. Whatever it accepts, the simulator accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    /// The compute capability: 90 for 9.0.
    pub capability: u32,
    /// How many streaming multiprocessors (SMs) it has.
    pub multiprocessors: u32,
    /// What each of them holds.
    pub sm: Sm,
    /// The size of the L2 cache.
    pub l2_bytes: u64,
    /// The SMs' fastest clock.
    pub clock_khz: u32,
    /// The clock of device memory, or 0 if the card shares the host's.
    pub memory_clock_khz: u32,
    /// The width of the bus to device memory.
    pub bus_bits: u32,
}

/// A part of an SM that does arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// The ordinary cores, on floats.
    Float,
    /// The tensor cores, on halves that are summed as floats.
    Tensor,
}

impl Card {
    /// An H100 SXM, which stands in where there is no card and no profile of one.
    pub const H100: Self = Self {
        capability: 90,
        multiprocessors: 132,
        sm: Sm::of_capability(90).unwrap(),
        l2_bytes: 50 << 20,
        clock_khz: 1_980_000,
        memory_clock_khz: 2_619_000,
        bus_bits: 5120,
    };

    // The limits below are the same on every card from compute capability 7.5 on.

    /// The threads of a warp.
    pub const WARP_SIZE: u32 = 32;
    /// The most threads in a block.
    pub const MAX_BLOCK_THREADS: u32 = 1024;
    /// The largest block, along x, y and z.
    pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
    /// The largest grid, along x, y and z.
    pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
    /// The registers of an SM.
    pub const REGISTERS: u32 = 64 << 10;
    /// The most registers that a thread can have.
    pub const MAX_THREAD_REGISTERS: u32 = 255;
    /// The shared memory that a block gets without opting in to more.
    pub const DEFAULT_SHARED_BYTES: u32 = 48 << 10;
    /// The size of constant memory.
    pub const CONSTANT_BYTES: u32 = 64 << 10;

    /// The most shared memory that a block can opt in to, static and dynamic together.
    pub const fn shared_bytes_per_block(&self) -> u32 {
        self.sm.shared_bytes() - self.sm.reserved_shared_bytes()
    }

    /// The peak speed of device memory in bytes a second. Data moves on both edges of the clock.
    pub fn peak_bandwidth(&self) -> Option<f64> {
        let transfers = 2e3 * f64::from(self.memory_clock_khz);
        Some(transfers * f64::from(self.bus_bits / 8)).filter(|&peak| peak > 0.0)
    }

    /// The peak speed of a unit in operations a second, where a multiply-add is two. Where the cards of
    /// one capability differ, it is the fastest one's, so that no kernel can beat it.
    pub fn peak_operations(&self, unit: Unit) -> f64 {
        let multiply_adds_a_cycle = match (unit, self.capability) {
            (Unit::Float, ..=80) => 64,
            (Unit::Float, _) => 128,
            (Unit::Tensor, 80 | 87) => 1024,
            (Unit::Tensor, 90) => 2048,
            (Unit::Tensor, 100..120) => 4096,
            (Unit::Tensor, _) => 512,
        };
        2e3 * f64::from(multiply_adds_a_cycle * self.multiprocessors) * f64::from(self.clock_khz)
    }
}

impl Default for Card {
    fn default() -> Self {
        Self::H100
    }
}
