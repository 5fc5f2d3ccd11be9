//! A graded host function, as the runtime sees it.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use cuda_compile::Source;
use diagnostic::{Diagnostic, Error, Place, Result};
use simt::MemoryError;

use super::host::{Host, HostVariable};
use super::loaded::Loaded;
use crate::{Allocation, Caller, Effects, Kernel, Launch, Side, Site, Slice, Variable};

/// The most host memory that may be allocated at once.
const HEAP_BYTES: u64 = 2 << 30;

/// Freed device memory is handed out again only past these limits, since a use after free is seen
/// only for as long as the address is not in use.
const QUARANTINED_ARRAYS: usize = 64;
const QUARANTINED_BYTES: u64 = 512 << 20;

/// One call of a host function.
pub(crate) struct Graded<'a> {
    pub(super) loaded: &'a dyn Loaded,
    pub(super) source: &'a Source,
    pub(super) host: Rc<dyn Host + 'a>,
    heap_bytes: Cell<u64>,
    /// The device arrays that have been freed, oldest first, with their labels and sides.
    freed: RefCell<VecDeque<(String, Side, Slice<u8>)>>,
    /// Room for the variables that no kernel uses, which the assembler drops.
    unused_variables: RefCell<HashMap<String, Slice<u8>>>,
}

impl<'a> Graded<'a> {
    pub(crate) fn new(loaded: &'a dyn Loaded, source: &'a Source, host: Rc<dyn Host + 'a>) -> Self {
        Self {
            loaded,
            source,
            host,
            heap_bytes: Cell::default(),
            freed: RefCell::default(),
            unused_variables: RefCell::default(),
        }
    }

    fn reuse(&self, label: &str, len: u64, side: Side) -> Option<Slice<u8>> {
        let mut freed = self.freed.borrow_mut();
        let bytes: u64 = freed.iter().map(|(.., memory)| memory.bytes()).sum();
        if freed.len() <= QUARANTINED_ARRAYS && bytes <= QUARANTINED_BYTES {
            return None;
        }
        let oldest = freed
            .iter()
            .position(|(old, was, memory)| old == label && *was == side && memory.bytes() == len)?;
        freed.remove(oldest).map(|(.., memory)| memory)
    }
}

impl Caller for Graded<'_> {
    fn check(&self, address: u64, bytes: u64) -> Result<(), MemoryError> {
        self.host.check(address, bytes)
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        self.host.read(address, bytes)
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        self.host.write(address, bytes)
    }

    fn name_at(&self, address: u64) -> Option<String> {
        self.host.name_at(address)
    }

    fn allocate(&self, label: &str, bytes: u64, side: Side) -> Result<Allocation> {
        if !side.is_on_host() {
            let reused = self.reuse(label, bytes, side);
            let fresh = || {
                let managed = (side == Side::Managed).then(|| self.host.managed(label, bytes));
                managed
                    .flatten()
                    .unwrap_or_else(|| self.loaded.scratch(label, bytes))
            };
            let memory = reused.map_or_else(fresh, Ok)?;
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
        self.host.memory(bytes, side)
    }

    fn release(&self, label: &str, memory: Slice<u8>, side: Side) {
        if side.is_on_host() {
            self.heap_bytes.set(self.heap_bytes.get() - memory.bytes());
            self.host.release(memory);
        } else {
            self.freed
                .borrow_mut()
                .push_back((label.to_owned(), side, memory));
        }
    }

    fn variable_at(&self, address: u64) -> Result<Option<Variable>> {
        let Some(HostVariable {
            symbol,
            label,
            bytes,
            offset,
        }) = self.host.variable_at(address)
        else {
            return Ok(None);
        };
        let mut unused = self.unused_variables.borrow_mut();
        let loaded = self
            .loaded
            .variable(&symbol)
            .or_else(|| self.loaded.variable(&label));
        let memory = match loaded.or(unused.get(&label).copied()) {
            Some(memory) => memory,
            None => {
                let memory = self.loaded.scratch(&label, bytes)?;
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
        self.host.kernel_at(address)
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
        self.source.place(&site.file, site.line)
    }

    fn report(&self, finding: Diagnostic) {
        self.loaded.warn(finding);
    }
}
