//! The simulated card as its users see it: memory, modules, launches, and what came of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::exec::{Heap, Launch};
use crate::kernel::Kernel;
use crate::limits::DEVICE_HEAP_BYTES;
use crate::lower::{Arithmetic, Externs};
use crate::memory::words::State;
use crate::memory::{Memory, Name, address};
use crate::model::{Coverage, Demand, Survey};
use crate::module::Loaded;
use crate::observe::uninit::OriginNumbers;
use crate::report::Report;
use crate::schedule::{self, Outcome, Plan};
use crate::{Card, Checks, Finding, LaunchError, LaunchProfile, MemoryError, Options, Shape};

/// A simulated card. What it computes and reports never depends on the processor that runs it.
pub struct Machine {
    options: Options,
    memory: Memory,
    modules: Vec<Loaded>,
    heap: Heap,
    origins: OriginNumbers,
    report: Report,
    /// The warp instructions that all launches have run.
    instructions: u64,
}

/// A module that a [`Machine`] has loaded. It means nothing to another machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(usize);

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
            heap: Heap::default(),
            origins: OriginNumbers::default(),
            report: Report::default(),
            instructions: 0,
        }
    }

    /// Makes an uninitialised buffer and returns its address. Findings call its elements `label[i]`.
    /// An `element_size` of 0 takes an element to be as large as the access to it.
    pub fn allocate(
        &mut self,
        label: &str,
        bytes: u64,
        element_size: u32,
    ) -> Result<u64, MemoryError> {
        self.memory
            .allocate(Name::array(label, element_size), bytes)
    }

    /// The label, the address and the size of the buffer that `address` points into or near.
    pub fn buffer_at(&self, address: u64) -> Option<(&str, u64, u64)> {
        let buffer = self.memory.buffer(address)?;
        let start = address::base(address::region(address));
        Some((&buffer.name.text, start, buffer.size.into()))
    }

    /// Frees the buffer that starts at `address`. No later buffer gets the same address.
    pub fn free(&mut self, address: u64) -> Result<(), MemoryError> {
        self.memory.free(address)
    }

    /// Copies `bytes` to the machine.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        self.memory.write(address, bytes)
    }

    /// Fills `bytes` from the machine.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        self.memory.read(address, bytes)
    }

    /// Sets each byte of a range to `value`.
    pub fn fill(&mut self, address: u64, bytes: u64, value: u8) -> Result<(), MemoryError> {
        let (buffer, offset) = self.memory.range_mut(address, bytes)?;
        buffer.fill(offset, bytes as usize, value, State::DEFINED);
        Ok(())
    }

    /// Sets each byte of a range to `value`, and counts the range as never written.
    pub fn poison(&mut self, address: u64, bytes: u64, value: u8) -> Result<(), MemoryError> {
        let (buffer, offset) = self.memory.range_mut(address, bytes)?;
        buffer.fill(offset, bytes as usize, value, State::NEVER_WRITTEN);
        Ok(())
    }

    /// Copies within the machine. What was uninitialised is so in the copy too.
    pub fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), MemoryError> {
        self.memory.copy(to, from, bytes)
    }

    /// Treats a range as a result. Uninitialised values that kernels stored there become findings.
    /// Bytes that were never written do not: comparing the result will show those.
    pub fn judge_output(&mut self, address: u64, bytes: u64) -> Result<(), MemoryError> {
        let (buffer, offset) = self.memory.range(address, bytes)?;
        self.report.judge_output(buffer, offset, bytes as usize);
        Ok(())
    }

    /// Makes room for a module's variables and initialises them.
    pub fn load(&mut self, module: Arc<ptx::Module>) -> Result<ModuleId, MemoryError> {
        self.modules.push(Loaded::new(module, &mut self.memory)?);
        Ok(ModuleId(self.modules.len() - 1))
    }

    /// Gives a module's variables their initial values again.
    pub fn reset_variables(&mut self, module: ModuleId) -> Result<(), MemoryError> {
        self.modules[module.0].reset_variables(&mut self.memory)
    }

    /// The address and size of a `__device__` or `__constant__` variable, by symbol or source name.
    pub fn variable(&self, module: ModuleId, name: &str) -> Option<(u64, u64)> {
        let variables = || self.modules[module.0].variables();
        let by_symbol = variables().find(|(variable, _)| variable.name == name);
        let found =
            by_symbol.or_else(|| variables().find(|(variable, _)| variable.source_name() == name));
        found.map(|(variable, address)| (address, variable.size))
    }

    /// Runs the kernel whose symbol is `entry`, given the bytes of each argument.
    ///
    /// It goes on past bad accesses, races and uninitialised values, so `Ok` does not mean that
    /// there are no findings.
    pub fn launch(
        &mut self,
        module: ModuleId,
        entry: &str,
        shape: Shape,
        arguments: &[&[u8]],
    ) -> Result<(), LaunchError> {
        self.run(
            (module, entry, Arithmetic::Simplified),
            shape,
            arguments,
            |launch, plan| Some((schedule::attempt(launch, plan)?, ())),
        )
    }

    /// Runs a launch as the next in `survey`, and says what it asks of the survey's card.
    /// It checks bounds alone, and prints nothing.
    pub fn survey(
        &mut self,
        (survey, mut coverage): (&mut Survey, Coverage),
        module: ModuleId,
        entry: &str,
        shape: Shape,
        arguments: &[&[u8]],
    ) -> Result<Demand, LaunchError> {
        self.run(
            (module, entry, Arithmetic::AsWritten),
            shape,
            arguments,
            |launch, plan| {
                survey.attempt(
                    launch,
                    plan,
                    std::mem::replace(&mut coverage, Coverage::Whole),
                )
            },
        )
    }

    /// Makes attempts at a launch, undoing each one that fails, until one gives an outcome.
    fn run<T>(
        &mut self,
        (module, entry, arithmetic): (ModuleId, &str, Arithmetic),
        shape: Shape,
        arguments: &[&[u8]],
        mut attempt: impl FnMut(&Launch, &mut Plan) -> Option<(Outcome, T)>,
    ) -> Result<T, LaunchError> {
        shape.check().map_err(LaunchError::Invalid)?;
        let loaded = &mut self.modules[module.0];
        let id = loaded.find(entry, Externs::Device)?;
        let (arguments, kernel) = (
            loaded.pack(id, arguments)?,
            loaded.kernel(id, Externs::Device, arithmetic)?,
        );
        check_fit(
            &self.options.card,
            loaded.module.function(id),
            &kernel,
            shape,
        )
        .map_err(LaunchError::Invalid)?;
        if kernel.uses_heap {
            self.prepare_heap()
                .map_err(|error| LaunchError::Invalid(error.to_string()))?;
        }

        let mut plan = Plan {
            options: self.options,
            origins: &self.origins,
            budget: self
                .options
                .instruction_budget
                .saturating_sub(self.instructions),
            heap: self.heap,
            is_parallel: !kernel.uses_heap,
            in_place: BTreeSet::new(),
        };
        let (outcome, value) = loop {
            let launch = Launch {
                kernel: &kernel,
                shape,
                arguments: &arguments,
                memory: &self.memory,
            };
            let outcome = attempt(&launch, &mut plan);
            self.memory.settle(outcome.is_some());
            if let Some(outcome) = outcome {
                break outcome;
            }
        };
        let stop = outcome.stop;
        self.heap = outcome.heap;
        self.instructions += outcome.instructions;
        self.report.add_launch(&kernel, outcome);
        stop.map_or(Ok(value), |stop| Err(LaunchError::Stopped(stop.0)))
    }

    fn prepare_heap(&mut self) -> Result<(), MemoryError> {
        if self.heap.allocations == 0 {
            if self.heap.address != 0 {
                self.free(self.heap.address)?;
            }
            let address = self.allocate("the heap", DEVICE_HEAP_BYTES, 0)?;
            self.heap = Heap {
                address,
                ..Heap::default()
            };
        }
        Ok(())
    }

    /// The warp instructions that all launches have run.
    pub fn instructions(&self) -> u64 {
        self.instructions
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

/// Checks a launch's shape against the card, and against what the kernel itself asks for.
fn check_fit(
    card: &Card,
    function: &ptx::Function,
    kernel: &Kernel,
    shape: Shape,
) -> Result<(), String> {
    let (name, threads) = (&kernel.name, shape.block_threads());
    let shared = u64::from(kernel.static_shared_bytes) + u64::from(shape.shared_bytes);
    let limit = card.shared_bytes_per_block();
    if shared > limit.into() {
        return Err(format!(
            "a block of `{name}` would have {shared} bytes of shared memory, and the limit is {limit}"
        ));
    }
    let most = function
        .max_threads
        .map(|block| Shape { block, ..shape }.block_threads());
    if let Some(most) = most.filter(|&most| threads > most) {
        return Err(format!(
            "the launch bounds of `{name}` allow {most} threads a block, not {threads}"
        ));
    }
    match function.required_threads {
        Some(block) if block != shape.block => {
            Err(format!("`{name}` requires blocks of {block:?}"))
        }
        _ => Ok(()),
    }
}
