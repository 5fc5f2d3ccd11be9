//! A host function on the interpreter, as the runtime sees it.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use cuda_compile::host::kernel_symbols;
use diagnostic::{Diagnostic, Error, Place, Result};
use simt::MemoryError;

use super::{HostProgram, Loaded};
use crate::arrays::HEAP_REGION;
use crate::{Allocation, Caller, Effects, HostMemory, Kernel, Launch, Side, Site, Slice, Variable};

/// The most host memory that may be allocated at once.
const HEAP_BYTES: u64 = 2 << 30;

/// Freed device memory is handed out again only past these limits, since a use after free is seen
/// only for as long as the address is not in use.
const QUARANTINED_ARRAYS: usize = 64;
const QUARANTINED_BYTES: u64 = 512 << 20;

/// One call of a host function.
pub(super) struct Interpreted<'a> {
    pub(super) loaded: &'a dyn Loaded,
    pub(super) program: &'a HostProgram,
    heap_bytes: Cell<u64>,
    next_region: Cell<u64>,
    /// The device arrays that have been freed, oldest first, with their labels.
    freed: RefCell<VecDeque<(String, Slice<u8>)>>,
    /// Room for the variables that no kernel uses, which the assembler drops.
    unused_variables: RefCell<HashMap<String, Slice<u8>>>,
}

impl<'a> Interpreted<'a> {
    pub(super) fn new(loaded: &'a dyn Loaded, program: &'a HostProgram) -> Self {
        Self {
            loaded,
            program,
            heap_bytes: Cell::default(),
            next_region: Cell::new(simt::FIRST_HEAP_ADDRESS),
            freed: RefCell::default(),
            unused_variables: RefCell::default(),
        }
    }

    /// Gives poisoned memory that does not count against the heap.
    pub(super) fn host_memory(&self, len: u64, side: Side) -> Result<Allocation> {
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

    fn reuse(&self, label: &str, len: u64) -> Option<Slice<u8>> {
        let mut freed = self.freed.borrow_mut();
        let bytes: u64 = freed.iter().map(|(_, memory)| memory.bytes()).sum();
        if freed.len() <= QUARANTINED_ARRAYS && bytes <= QUARANTINED_BYTES {
            return None;
        }
        let oldest = freed
            .iter()
            .position(|(old, memory)| old == label && memory.bytes() == len)?;
        freed.remove(oldest).map(|(_, memory)| memory)
    }
}

impl Caller for Interpreted<'_> {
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

    fn allocate(&self, label: &str, bytes: u64, side: Side) -> Result<Allocation> {
        if !side.is_on_host() {
            let reused = self.reuse(label, bytes);
            let memory = reused.map_or_else(|| self.loaded.scratch(label, bytes), Ok)?;
            return Ok(Allocation {
                address: memory.address,
                block: None,
                is_reused: reused.is_some(),
            });
        }
        let available = HEAP_BYTES - self.heap_bytes.get();
        if bytes > available {
            return Err(Error::OutOfMemory {
                label: label.to_owned(),
                needed: bytes,
                available,
            });
        }
        self.heap_bytes.set(self.heap_bytes.get() + bytes);
        self.host_memory(bytes, side)
    }

    fn release(&self, label: &str, memory: Slice<u8>, side: Side) {
        if side.is_on_host() {
            self.heap_bytes.set(self.heap_bytes.get() - memory.bytes());
        } else {
            self.freed
                .borrow_mut()
                .push_back((label.to_owned(), memory));
        }
    }

    fn variable_at(&self, address: u64) -> Result<Option<Variable>> {
        let thread = self.program.thread.borrow();
        let Some((variable, offset)) = thread.variable_at(address) else {
            return Ok(None);
        };
        let (label, mut unused) = (variable.source_name(), self.unused_variables.borrow_mut());
        let loaded = self
            .loaded
            .variable(&variable.name)
            .or_else(|| self.loaded.variable(&label));
        let memory = match loaded.or(unused.get(&label).copied()) {
            Some(memory) => memory,
            None => {
                let memory = self.loaded.scratch(&label, variable.size)?;
                *unused.entry(label.clone()).or_insert(memory)
            }
        };
        Ok(Some(Variable {
            label,
            memory,
            offset,
        }))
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

    fn registers(&self, address: u64) -> Option<u32> {
        self.loaded.registers(&*self.kernel_at(address).ok()??)
    }

    fn launch(&self, launch: &Launch) -> Result<Effects> {
        Ok(Effects {
            touched: self.loaded.queue(launch)?,
            ..Effects::default()
        })
    }

    fn place(&self, site: &Site) -> Place {
        self.program.source.place(&site.file, site.line)
    }

    fn report(&self, finding: Diagnostic) {
        self.loaded.warn(finding);
    }
}
