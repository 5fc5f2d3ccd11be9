//! The simulator's own limits. Those that cards have are in [`Card`](crate::Card).

/// The most bytes in one buffer or variable.
pub const MAX_BUFFER_BYTES: u64 = 1 << 31;

/// The most threads in one launch.
pub const MAX_LAUNCH_THREADS: u64 = 1 << 31;

/// The most local memory for a thread, over all the calls that it is in.
pub(crate) const MAX_LOCAL_BYTES: u32 = 512 << 10;

/// The most local memory that blocks which wait for one another may hold between them.
pub(crate) const MAX_WAITING_LOCAL_BYTES: u64 = 512 << 20;

/// How deep recursive and indirect calls may nest.
pub(crate) const MAX_CALL_DEPTH: u32 = 1000;

/// The bytes that a kernel's `malloc` can hand out, unless the host asks for more.
pub(crate) const DEVICE_HEAP_BYTES: u64 = 32 << 20;

/// The most bytes of `printf` text kept until it is taken.
pub const OUTPUT_LIMIT: usize = 1 << 20;
