//! The memory and the symbols of a host function on the interpreter.

use std::cell::Cell;
use std::rc::Rc;

use cuda_compile::host::kernel_symbols;
use diagnostic::{Error, Result};
use simt::MemoryError;

use super::program::HostProgram;
use crate::arrays::HEAP_REGION;
use crate::{Allocation, Host, HostMemory, HostVariable, Kernel, Loaded, Side};

/// One call of a host function.
pub(super) struct Interpreted<'a> {
    pub(super) loaded: &'a dyn Loaded,
    pub(super) program: &'a HostProgram,
    next_region: Cell<u64>,
}

impl<'a> Interpreted<'a> {
    pub(super) fn new(loaded: &'a dyn Loaded, program: &'a HostProgram) -> Self {
        Self {
            loaded,
            program,
            next_region: Cell::new(simt::FIRST_HEAP_ADDRESS),
        }
    }
}

impl Host for Interpreted<'_> {
    fn check(&self, address: u64, bytes: u64) -> Result<(), MemoryError> {
        self.program.thread.borrow().check(address, bytes)
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        self.program.thread.borrow().read(address, bytes)
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        self.program.thread.borrow_mut().write(address, bytes)
    }

    fn name_at(&self, address: u64) -> Option<String> {
        self.program.thread.borrow().name_at(address)
    }

    fn memory(&self, len: u64, side: Side) -> Result<Allocation> {
        let memory = if side == Side::Pinned {
            HostMemory::Pinned
        } else {
            HostMemory::Pageable
        };
        let allocate = || self.loaded.device().allocate_host(len as usize, memory);
        let block = self.program.blocks.take(allocate, len as usize, memory)?;
        let exhausted = || Error::Launch("the host function has allocated too often".to_owned());
        let next = self
            .next_region
            .get()
            .checked_add(HEAP_REGION)
            .ok_or_else(exhausted)?;
        Ok(Allocation {
            address: self.next_region.replace(next) + HEAP_REGION / 2,
            block: Some(block),
            is_reused: false,
        })
    }

    fn variable_at(&self, address: u64) -> Option<HostVariable> {
        let thread = self.program.thread.borrow();
        let (variable, offset) = thread.variable_at(address)?;
        Some(HostVariable {
            symbol: variable.name.clone(),
            label: variable.source_name(),
            bytes: variable.size,
            offset,
        })
    }

    fn kernel_at(&self, address: u64) -> Result<Option<Rc<Kernel>>> {
        let thread = self.program.thread.borrow();
        let Some(function) = thread.function_at(address) else {
            return Ok(None);
        };
        let find = |name: &str| self.loaded.find_kernel(name);
        if let Some(kernel) = kernel_symbols(&function.name).find_map(|symbol| find(&symbol).ok()) {
            return Ok(Some(kernel));
        }
        // The symbol of a kernel in an unnamed namespace may differ between the two compilations.
        find(&function.name)
            .or_else(|_| find(&function.source_name()))
            .map(Some)
    }
}
