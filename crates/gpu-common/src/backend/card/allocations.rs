//! Makes a host function's allocations again, as a real program would, and times them.

use std::collections::HashMap;
use std::ffi::c_void;
use std::time::{Duration, Instant};

use cuda_runtime::AllocationStep;
use cudarc::driver::result as cuda;

use super::driver::Explain;
use crate::Result;

/// The steps after this long are left out. That is far past any time that earns points.
const PATIENCE: Duration = Duration::from_secs(1);

/// Memory straight from the driver, with no guard bands and no poison, which nothing ever reads.
enum Bare {
    Device(u64),
    Pinned(*mut c_void),
}

impl Bare {
    fn new(bytes: usize, is_pinned: bool) -> Result<Self> {
        // SAFETY: the memory is uninitialised, and is only ever freed.
        let made = unsafe {
            match is_pinned {
                true => cuda::malloc_host(bytes, 0).map(Self::Pinned),
                false => cuda::malloc_sync(bytes).map(Self::Device),
            }
        };
        made.explain()
    }
}

impl Drop for Bare {
    fn drop(&mut self) {
        // SAFETY: no work uses the memory, and it is freed once, by the function for its kind.
        _ = unsafe {
            match *self {
                Self::Device(address) => cuda::free_sync(address),
                Self::Pinned(start) => cuda::free_host(start),
            }
        };
    }
}

/// What the steps leave allocated is freed afterwards, with the clock stopped.
pub(super) fn time(steps: &[AllocationStep]) -> Result<Duration> {
    let mut held = HashMap::with_capacity(steps.len());
    let start = Instant::now();
    for step in steps.iter().take_while(|_| start.elapsed() < PATIENCE) {
        match *step {
            // The runtime answers a request for no bytes by itself.
            AllocationStep::Allocate { bytes: 0, .. } => {}
            AllocationStep::Allocate {
                address,
                bytes,
                is_pinned,
            } => drop(held.insert(address, Bare::new(bytes as usize, is_pinned)?)),
            AllocationStep::Free(address) => drop(held.remove(&address)),
        }
    }
    Ok(start.elapsed())
}
