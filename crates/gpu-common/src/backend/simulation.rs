//! The ways in which the simulator can be asked to run.

use simt::Checks;

/// How the simulator runs a program, and what it watches for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simulation {
    pub(super) optimized: bool,
    pub(super) checks: Checks,
    pub(super) counters: bool,
    pub(super) instruction_budget: u64,
    pub(super) memory_bytes: u64,
    pub(super) stops_when_wild: bool,
    pub(super) is_reordered: bool,
}

impl Simulation {
    /// Every check, on unoptimised PTX, because the optimiser hides bugs.
    pub const CHECKED: Self = Self {
        optimized: false,
        checks: Checks::All,
        counters: false,
        instruction_budget: 2_000_000_000,
        memory_bytes: 2 << 30,
        stops_when_wild: false,
        is_reordered: false,
    };
    /// Bounds checks alone, on optimised PTX: the fastest way to get a result.
    pub const FAST: Self = Self {
        optimized: true,
        checks: Checks::Bounds,
        ..Self::CHECKED
    };
    /// Bounds checks alone, on unoptimised PTX: the fastest run that still has the source's variables.
    pub const TRACEABLE: Self = Self {
        optimized: false,
        ..Self::FAST
    };
    /// Counters and bounds checks, on optimised PTX.
    pub const COUNTED: Self = Self {
        counters: true,
        ..Self::FAST
    };

    /// Gives the device this much memory.
    pub const fn with_memory(self, memory_bytes: u64) -> Self {
        Self {
            memory_bytes,
            ..self
        }
    }

    /// Fails a launch that makes an access nowhere near its array, as a card would.
    pub const fn stopping_when_wild(self) -> Self {
        Self {
            stops_when_wild: true,
            ..self
        }
    }

    /// Says whether warps and blocks run in another order than by their numbers, as they may on a card.
    pub const fn reordered_if(self, is_reordered: bool) -> Self {
        Self {
            is_reordered,
            ..self
        }
    }

    /// What this machine can spare for a device: a third of its memory, or of its container's. The
    /// checks take about as much again.
    pub fn memory_of_this_machine() -> u64 {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let limit = system
            .cgroup_limits()
            .map_or(u64::MAX, |it| it.total_memory);
        system.total_memory().min(limit) / 3
    }

    /// Stops with a `timeout` finding after this many warp instructions, over all launches.
    pub const fn with_budget(self, instruction_budget: u64) -> Self {
        Self {
            instruction_budget,
            ..self
        }
    }
}
