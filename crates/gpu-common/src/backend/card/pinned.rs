//! Page-locked host memory.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use cuda_runtime::{HostBlock, HostBytes};
use cudarc::driver::{result as cuda, sys};

use super::driver::Context;
use crate::backend::host_memory_error;
use crate::{POISON, Result};

pub(super) struct Pinned {
    start: *mut u8,
    len: usize,
    _context: Rc<Context>,
}

impl Pinned {
    pub(super) fn new(context: &Rc<Context>, len: usize) -> Result<Self> {
        // No flags, since write-combined memory is very slow for the host to read.
        // SAFETY: the memory is initialised at once, within the length that was allocated.
        let start = unsafe {
            let start = cuda::malloc_host(len.max(1), 0).map_err(|_| host_memory_error(len))?;
            start.write_bytes(POISON, len);
            start.cast()
        };
        Ok(Self {
            start,
            len,
            _context: Rc::clone(context),
        })
    }
}

impl Deref for Pinned {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: `self` owns `len` initialised bytes at `start`.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl DerefMut for Pinned {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: `self` owns `len` initialised bytes at `start`, and is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        _ = cuda::ctx::synchronize();
        // SAFETY: no copy is using the memory any more, and it is freed once.
        _ = unsafe { cuda::free_host(self.start.cast()) };
    }
}

/// Memory that was allocated elsewhere, and is locked until this is dropped.
pub(super) struct Registered {
    memory: HostBytes,
    _context: Rc<Context>,
}

impl Registered {
    /// Memory that the driver will not lock is still good for copies, and stays as it is.
    pub(super) fn block(context: &Rc<Context>, mut memory: HostBytes) -> HostBlock {
        // SAFETY: `memory` owns these bytes, and is kept until they are unregistered.
        let locked =
            unsafe { sys::cuMemHostRegister_v2(memory.as_mut_ptr().cast(), memory.len(), 0) };
        match locked.result() {
            Ok(()) => HostBlock::new(Self {
                memory,
                _context: Rc::clone(context),
            }),
            Err(_) => memory.into(),
        }
    }
}

impl Deref for Registered {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.memory
    }
}

impl DerefMut for Registered {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.memory
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        _ = cuda::ctx::synchronize();
        // SAFETY: no copy is using the memory any more, and it was registered at this address.
        _ = unsafe { sys::cuMemHostUnregister(self.memory.as_mut_ptr().cast()) };
    }
}
