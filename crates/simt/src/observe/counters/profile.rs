//! The figures that a launch yields.

use serde::{Deserialize, Serialize};

use super::traffic::SECTOR_BYTES;
use crate::registers::LANES;

/// Declares [`Counters`] and its addition from one list of fields.
macro_rules! counters {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// Counts of what warps did. A *request* is one warp's load or store.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default)]
        #[non_exhaustive]
        pub struct Counters {
            $($(#[$doc])* pub $field: u64,)*
        }

        impl std::ops::AddAssign for Counters {
            fn add_assign(&mut self, other: Self) {
                $(self.$field += other.$field;)*
            }
        }
    };
}

counters! {
    /// PTX instructions, each counted once for a warp.
    warp_instructions,
    /// The same, each counted once for every active lane.
    thread_instructions,
    /// The warp instructions that divide, take a root or compute a transcendental function.
    special_function_instructions,
    /// The warp instructions that compute in double precision.
    double_instructions,
    /// The warp instructions that multiply matrices on the tensor cores.
    tensor_instructions,
    /// Conditional branches.
    branches,
    /// Those at which the active lanes did not all go the same way.
    divergent_branches,
    /// Requests that read global memory.
    global_load_requests,
    /// Requests that write global memory.
    global_store_requests,
    /// The 32-byte sectors that each load touched, summed.
    global_load_sectors,
    /// The 32-byte sectors that each store touched, summed.
    global_store_sectors,
    /// The distinct bytes that each global request touched, summed.
    global_bytes,
    /// Requests to shared memory.
    shared_requests,
    /// The extra passes that shared requests needed because lanes wanted different words of one bank.
    bank_conflicts,
    /// Requests to local memory.
    local_requests,
    /// Atomic operations in any memory, counted for each lane.
    atomics,
    /// Those of them in global memory.
    global_atomics,
    /// Arrivals of a warp at a block's barrier.
    barriers,
}

impl Counters {
    /// The share of lanes that were active, from 0 to 1, unless nothing ran.
    pub fn simt_efficiency(&self) -> Option<f64> {
        share(
            self.thread_instructions,
            LANES as u64 * self.warp_instructions,
        )
    }

    /// The share of the bytes moved that were wanted, from 0 to 1, unless none were moved.
    pub fn coalescing(&self) -> Option<f64> {
        share(self.global_bytes, u64::from(SECTOR_BYTES) * self.sectors())
    }

    /// Global loads and stores.
    pub fn global_requests(&self) -> u64 {
        self.global_load_requests + self.global_store_requests
    }

    /// The sectors of global loads and stores.
    pub fn sectors(&self) -> u64 {
        self.global_load_sectors + self.global_store_sectors
    }
}

impl std::iter::Sum for Counters {
    fn sum<I: Iterator<Item = Self>>(counters: I) -> Self {
        counters.fold(Self::default(), |mut sum, next| {
            sum += next;
            sum
        })
    }
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
