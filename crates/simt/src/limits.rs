//! The simulator's limits. Those on a launch are the ones that cards have.

/// The most bytes in one buffer or variable.
pub const MAX_BUFFER_BYTES: u64 = 1 << 31;

/// The most threads in a block.
pub const MAX_BLOCK_THREADS: u32 = 1024;

/// The largest block, along x, y and z.
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];

/// The largest grid, along x, y and z.
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];

/// The most threads in one launch.
pub(crate) const MAX_LAUNCH_THREADS: u64 = 1 << 31;

/// The most shared memory for a block, static and dynamic together, as on an H100.
pub(crate) const MAX_SHARED_BYTES: u32 = 227 << 10;

/// The most local memory for a thread, over all the calls that it is in.
pub(crate) const MAX_LOCAL_BYTES: u32 = 512 << 10;

/// How deep recursive and indirect calls may nest.
pub(crate) const MAX_CALL_DEPTH: u32 = 1000;

/// The bytes that a kernel's `malloc` can hand out.
pub(crate) const DEVICE_HEAP_BYTES: u64 = 32 << 20;

/// The most bytes of `printf` text kept until it is taken.
pub const OUTPUT_LIMIT: usize = 1 << 20;
