//! The memory that one call of a host function took from the driver and gave back, in order.
//!
//! None of that is on our clock. It is kept so that it can be done again, and timed by itself.

use crate::{Side, Slice};

/// One call that a real program would wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocationStep {
    /// `cudaMalloc` or one of its kin.
    Allocate {
        /// Where the array was put, by which [`Self::Free`] knows it.
        address: u64,
        /// Its size.
        bytes: u64,
        /// Whether it is pinned memory of the host's, and not the card's.
        is_pinned: bool,
    },
    /// `cudaFree` or one of its kin, on the array at this address.
    Free(u64),
}

/// The steps so far, but for those of a set-up.
#[derive(Default)]
pub struct Allocations {
    steps: Vec<AllocationStep>,
    pub(crate) is_setting_up: bool,
}

impl Allocations {
    /// Gives the steps, and forgets them.
    pub fn take(&mut self) -> Vec<AllocationStep> {
        std::mem::take(&mut self.steps)
    }

    pub(crate) fn allocate(&mut self, memory: Slice<u8>, side: Side) {
        let step = AllocationStep::Allocate {
            address: memory.address,
            bytes: memory.bytes(),
            is_pinned: side == Side::Pinned,
        };
        self.add(step, side);
    }

    pub(crate) fn free(&mut self, address: u64, side: Side) {
        self.add(AllocationStep::Free(address), side);
    }

    /// Pageable memory comes from the C library, and not from the driver.
    fn add(&mut self, step: AllocationStep, side: Side) {
        if side != Side::Pageable && !self.is_setting_up {
            self.steps.push(step);
        }
    }
}
