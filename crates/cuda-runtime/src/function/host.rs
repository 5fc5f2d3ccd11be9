//! The side of a host function that depends on how it is run: its memory, and its symbols.

use std::rc::Rc;

use diagnostic::Result;
use simt::MemoryError;

use crate::{Allocation, Kernel, Side, Slice};

/// The address space of one call of a host function.
pub trait Host {
    /// Checks that a range is in its own memory, as its stack is.
    fn check(&self, address: u64, bytes: u64) -> Result<(), MemoryError>;
    /// Reads its own memory.
    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError>;
    /// Writes its own memory.
    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), MemoryError>;
    /// The name of its own variable at `address`, if that is known.
    fn name_at(&self, _address: u64) -> Option<String> {
        None
    }

    /// Gives poisoned memory, pageable or pinned, that it and the runtime can both reach.
    fn memory(&self, bytes: u64, side: Side) -> Result<Allocation>;
    /// Gives device memory that it can reach too, if ordinary device memory will not do.
    fn managed(&self, _label: &str, _bytes: u64) -> Option<Result<Slice<u8>>> {
        None
    }
    /// Takes pageable or pinned memory from it. Work that is queued may still use it.
    fn release(&self, _memory: Slice<u8>) {}

    /// The device variable that it knows by `address`.
    fn variable_at(&self, address: u64) -> Option<HostVariable>;
    /// The kernel that it knows by `address`.
    fn kernel_at(&self, address: u64) -> Result<Option<Rc<Kernel>>>;
}

/// A `__device__` or `__constant__` variable, as host code knows it.
pub struct HostVariable {
    /// Its name in the PTX.
    pub symbol: String,
    /// Its name in the source.
    pub label: String,
    /// Its size.
    pub bytes: u64,
    /// How far into it the address is.
    pub offset: u64,
}
