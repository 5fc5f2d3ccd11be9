//! The simulated card as its users see it: memory, modules, launches, and what came of them.

mod buffers;
mod launches;
mod questions;
mod textures;

use std::collections::HashMap;
use std::sync::Arc;

use crate::exec::Heap;
use crate::history::{Change, History};
use crate::limits::DEVICE_HEAP_BYTES;
use crate::memory::{Memory, address};
use crate::module::Loaded;
use crate::observe::uninit::OriginNumbers;
use crate::report::Report;
use crate::{Checks, Finding, LaunchProfile, MemoryError, Monitor, Options, Texture, Touched};

/// A simulated card. What it computes and reports never depends on the processor that runs it.
pub struct Machine {
    options: Options,
    memory: Memory,
    modules: Vec<Loaded>,
    /// By module and symbol, what the assembler has said of each kernel.
    assembled: HashMap<(ModuleId, String), Assembled>,
    textures: Vec<Option<Texture>>,
    heap: Heap,
    /// The size of the heap, from the next time that it is empty.
    heap_bytes: u64,
    origins: OriginNumbers,
    report: Report,
    /// The warp instructions that all launches have run.
    instructions: u64,
    wild_accesses: u64,
    monitor: Arc<Monitor>,
    /// What the last launch touched, while that is being noted.
    touched: Option<Vec<Touched>>,
    /// What it has done, once a question is expected.
    history: Option<History>,
}

/// A module that a [`Machine`] has loaded. It means nothing to another machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(usize);

/// What a kernel takes of an SM once it is machine code, which its PTX cannot say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assembled {
    /// The registers of each thread.
    pub registers: u32,
    /// The static shared memory of each block.
    pub shared_bytes: u32,
}

impl Machine {
    /// A machine with nothing in it.
    pub fn new(options: Options) -> Self {
        Self {
            options,
            memory: Memory::new(
                address::FIRST_BUFFER,
                options.memory_limit,
                options.checks == Checks::All,
            ),
            modules: Vec::new(),
            assembled: HashMap::new(),
            textures: Vec::new(),
            heap: Heap::default(),
            heap_bytes: DEVICE_HEAP_BYTES,
            origins: OriginNumbers::default(),
            report: Report::default(),
            instructions: 0,
            wild_accesses: 0,
            monitor: Arc::default(),
            touched: None,
            history: None,
        }
    }

    /// Makes room for a module's variables and initialises them.
    pub fn load(&mut self, module: Arc<ptx::Module>) -> Result<ModuleId, MemoryError> {
        self.load_onto(module, &HashMap::new())
    }

    /// The same, but the variables in `placed`, by symbol, stay at those addresses as they are.
    pub fn load_onto(
        &mut self,
        module: Arc<ptx::Module>,
        placed: &HashMap<String, u64>,
    ) -> Result<ModuleId, MemoryError> {
        self.modules
            .push(Loaded::new(module, placed, &mut self.memory)?);
        Ok(ModuleId(self.modules.len() - 1))
    }

    /// Takes note of what a kernel needs, which decides how many of its blocks the card holds.
    pub fn describe(&mut self, module: ModuleId, entry: &str, needs: Assembled) {
        self.assembled.insert((module, entry.to_owned()), needs);
    }

    /// Gives a module's variables their initial values again.
    pub fn reset_variables(&mut self, module: ModuleId) -> Result<(), MemoryError> {
        let loaded = &self.modules[module.0];
        if let Some(history) = &mut self.history {
            for (variable, address) in loaded.variables() {
                history.note_change(
                    &self.memory,
                    address..address + variable.size,
                    Change::Filled,
                );
            }
        }
        loaded.reset_variables(&mut self.memory)
    }

    /// The address and size of a `__device__` or `__constant__` variable, by symbol or source name.
    pub fn variable(&self, module: ModuleId, name: &str) -> Option<(u64, u64)> {
        let variables = || self.modules[module.0].variables();
        let by_symbol = variables().find(|(variable, _)| variable.name == name);
        let found =
            by_symbol.or_else(|| variables().find(|(variable, _)| variable.source_name() == name));
        found.map(|(variable, address)| (address, variable.size))
    }

    /// Lets the kernels' `malloc` hand out at least `bytes`, and tells whether it now can. The heap
    /// cannot grow while any of it is in use.
    pub fn reserve_heap(&mut self, bytes: u64) -> bool {
        if self.heap.allocations == 0 {
            let rounded = bytes.checked_next_multiple_of(Heap::ALIGNMENT);
            self.heap_bytes = self.heap_bytes.max(rounded.unwrap_or(0));
        }
        bytes <= self.heap_bytes
    }

    /// The warp instructions that all launches have run.
    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    /// How many accesses have been nowhere near any array. On a card the first ends the program.
    pub fn wild_accesses(&self) -> u64 {
        self.wild_accesses
    }

    /// What another thread can follow the launches by.
    pub fn monitor(&self) -> &Arc<Monitor> {
        &self.monitor
    }

    /// Has the next launch note what it touches, for [`Self::take_touched`].
    pub fn note_touches(&mut self) {
        self.touched = Some(Vec::new());
    }

    /// What the launch after [`Self::note_touches`] touched.
    pub fn take_touched(&mut self) -> Vec<Touched> {
        self.touched.take().unwrap_or_default()
    }

    /// The findings since the last call: errors first, then in the order in which they arose.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        self.report.take_findings()
    }

    /// What kernels have printed since the last call, cut at [`OUTPUT_LIMIT`](crate::OUTPUT_LIMIT).
    pub fn take_output(&mut self) -> String {
        self.report.take_output()
    }

    /// The counters of each launch since the last call, if [`Options::counters`] is on.
    pub fn take_profiles(&mut self) -> Vec<LaunchProfile> {
        std::mem::take(&mut self.report.profiles)
    }
}
