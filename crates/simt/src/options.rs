//! What a machine is asked to watch for, and to allow.

use crate::Card;

/// What a [`Machine`](crate::Machine) watches for, and how much it allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The card whose limits apply.
    pub card: Card,
    /// Which faults to look for.
    pub checks: Checks,
    /// Whether to make a [`LaunchProfile`](crate::LaunchProfile) of each launch.
    pub counters: bool,
    /// The warp instructions that all launches together may run.
    pub instruction_budget: u64,
    /// The bytes that all buffers together may take.
    pub memory_limit: u64,
    /// Whether a block's warps run from the last to the first, and each odd block before its neighbour.
    /// It shows up code that trusts atomics to come in order. It is not meant for [`Checks::All`].
    pub is_reordered: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            card: Card::H100,
            checks: Checks::All,
            counters: false,
            instruction_budget: 2_000_000_000,
            memory_limit: 2 << 30,
            is_reordered: false,
        }
    }
}

/// Which faults a [`Machine`](crate::Machine) looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checks {
    /// Every kind. Give it unoptimised PTX (`-G`), as the optimiser hides bugs.
    All,
    /// All but races and uninitialised values, which are what take time and memory.
    Bounds,
}
