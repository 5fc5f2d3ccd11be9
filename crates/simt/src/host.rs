//! Runs host code that was compiled to PTX, as one thread which sees no memory but its own.
//!
//! The thread stops at each call of a function that its module only declares, such as `cudaMalloc`.
//! Its owner does what the call asks, and resumes it with the result.

use std::collections::HashMap;
use std::sync::Arc;

use crate::exec::{Block, Executor, Launch, Log, Stop, Turn};
use crate::kernel::{Kernel, MemoryOp};
use crate::lower::{Arithmetic, Externs};
use crate::memory::{Buffer, Memory, Name, address};
use crate::module::Loaded;
use crate::observe::Observer;
use crate::report::Report;
use crate::schedule::Outcome;
use crate::schedule::hang::{Watchdog, report_hang};
use crate::{Finding, LaunchError, MemoryError, Shape};

/// One thread, which can reach nothing but its stack, its module's variables and a [`HostHeap`].
pub struct HostThread {
    loaded: Loaded,
    entry: ptx::FunctionId,
    kernel: Arc<Kernel>,
    arguments: Buffer,
    memory: Memory,
    /// `None` before the first step.
    block: Option<Block<()>>,
    /// What every further step yields, once it has ended.
    end: Option<Result<HostStep, LaunchError>>,
    instructions: u64,
    budget: u64,
    options: HostOptions,
    report: Report,
}

/// How much a [`HostThread`] is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostOptions {
    /// The PTX instructions that it may run.
    pub instruction_budget: u64,
    /// The bytes that its variables may take.
    pub memory_limit: u64,
}

/// Why a [`HostThread`] has stopped running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostStep {
    /// It has returned.
    Finished,
    /// It waits for the result of this call.
    Call(HostCall),
}

/// A call of a function that the module does not define, other than `printf` and `assert`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostCall {
    /// The function's symbol.
    pub name: String,
    /// The bytes of each argument.
    pub arguments: Vec<Vec<u8>>,
    /// The source file of the call.
    pub file: String,
    /// Its line, or 0 if the code has no line information.
    pub line: u32,
}

/// A load or a store that is in none of a [`HostThread`]'s variables.
pub struct HostAccess<'a> {
    /// The address of its first byte.
    pub address: u64,
    /// What it stores, or where to put what it loads.
    pub bytes: &'a mut [u8],
    /// Whether it is a store.
    pub is_write: bool,
    /// The source file of the access.
    pub file: &'a str,
    /// Its line, or 0 if the code has no line information.
    pub line: u32,
}

/// The memory that a thread's owner keeps for it. Tells whether it has dealt with the access; if
/// not, that becomes a finding.
pub type HostHeap<'a> = &'a mut dyn FnMut(HostAccess<'_>) -> bool;

/// No address from here up is ever the simulator's, so a [`HostHeap`] may hand these out.
pub const FIRST_HEAP_ADDRESS: u64 = 1 << 63;

struct Owner<'a, 'h> {
    kernel: &'a Kernel,
    heap: HostHeap<'h>,
}

impl Observer for Owner<'_, '_> {
    type Block = ();

    fn serves(&mut self, op: &MemoryOp, address: u64, bytes: &mut [u8]) -> bool {
        let line = &self.kernel.place(op.place).line;
        (self.heap)(HostAccess {
            address,
            bytes,
            is_write: op.writes(),
            file: &line.file,
            line: line.number,
        })
    }
}

const ONE_THREAD: Shape = Shape::linear(1, 1);

impl HostThread {
    /// Readies the kernel or device function whose symbol is `entry`. The variables in `placed`, by
    /// symbol, are at those addresses, and so are reached through the [`HostHeap`].
    pub fn new(
        module: Arc<ptx::Module>,
        entry: &str,
        placed: &HashMap<String, u64>,
        options: HostOptions,
    ) -> Result<Self, LaunchError> {
        let mut memory = Memory::new(address::FIRST_HOST, options.memory_limit, false);
        let mut loaded = Loaded::new(module, placed, &mut memory)
            .map_err(|error| LaunchError::Invalid(error.to_string()))?;
        let id = loaded.find(entry, Externs::Host)?;
        let kernel = loaded.kernel(id, Externs::Host, Arithmetic::Simplified)?;
        Ok(Self {
            arguments: Buffer::new(Name::default(), 0, false),
            loaded,
            entry: id,
            kernel,
            memory,
            block: None,
            end: None,
            instructions: 0,
            budget: options.instruction_budget,
            options,
            report: Report::default(),
        })
    }

    /// Runs the function from its start, given the bytes of each argument, up to its first call.
    /// Its variables and its budget start afresh.
    pub fn start(&mut self, arguments: &[&[u8]], heap: HostHeap) -> Result<HostStep, LaunchError> {
        self.arguments = self.loaded.pack(self.entry, arguments)?;
        self.loaded
            .reset_variables(&mut self.memory)
            .map_err(|error| LaunchError::Invalid(error.to_string()))?;
        (self.end, self.instructions) = (None, 0);
        self.budget = self.options.instruction_budget;
        self.run(None, heap)
    }

    /// Returns `result` from the call that it waits in, and runs on up to the next.
    pub fn resume(&mut self, result: &[u8], heap: HostHeap) -> Result<HostStep, LaunchError> {
        if let Some(end) = &self.end {
            return end.clone();
        }
        let Some(mut block) = self.block.take() else {
            return Err(LaunchError::Invalid(
                "the thread has not been started".to_owned(),
            ));
        };
        block.answer_host_call(&self.kernel, result);
        self.run(Some(block), heap)
    }

    fn run(&mut self, block: Option<Block<()>>, heap: HostHeap) -> Result<HostStep, LaunchError> {
        let (launch, kernel) = (self.launch(), &self.kernel);
        let log = Log {
            instructions: self.instructions,
            ..Log::default()
        };
        let mut executor = Executor::new(&launch, Owner { kernel, heap }, log, self.budget);
        let mut block = block.unwrap_or_else(|| {
            let mut block = executor.new_block();
            executor.start(&mut block, 0);
            block
        });
        let stop = run_to_call(&mut executor, &mut block).err();
        let Log {
            findings,
            output,
            instructions,
            ..
        } = { executor }.log;
        let output = output.pieces.into_iter().map(|(_, text)| text).collect();
        self.report.add_launch(
            &self.kernel,
            Outcome {
                findings,
                output,
                ..Outcome::default()
            },
        );
        self.instructions = instructions;

        let call = block.host_call(&self.kernel);
        self.block = Some(block);
        let Some((name, arguments, place)) = call else {
            let end = stop.map_or(Ok(HostStep::Finished), |stop| {
                Err(LaunchError::Stopped(stop.0))
            });
            return self.end.insert(end).clone();
        };
        let line = &self.kernel.place(place).line;
        Ok(HostStep::Call(HostCall {
            name,
            arguments,
            file: line.file.to_string(),
            line: line.number,
        }))
    }

    fn launch(&self) -> Launch<'_> {
        Launch {
            kernel: &self.kernel,
            card: crate::Card::default(),
            shape: ONE_THREAD,
            arguments: &self.arguments,
            memory: &self.memory,
            textures: &[],
            grid_barrier: 0,
            is_reordered: false,
        }
    }

    /// Lets the present call run this many more instructions.
    pub fn extend_budget(&mut self, instructions: u64) {
        self.budget += instructions;
    }

    /// Checks that a range lies within one of the thread's variables, on its stack or not.
    pub fn check(&self, address: u64, bytes: u64) -> Result<(), MemoryError> {
        match self.local_offset(address, bytes as usize)? {
            Some(_) => Ok(()),
            None => self.memory.range(address, bytes).map(drop),
        }
    }

    /// The name of the variable that `address` points into or near.
    pub fn name_at(&self, address: u64) -> Option<String> {
        let area = self.block.as_ref()?.local_area(&self.launch(), address);
        let name = area.map(|area| area.home.name().text.clone());
        name.or_else(|| Some(self.memory.buffer(address)?.name.text.clone()))
    }

    /// Fills `bytes` from the thread's stack or variables.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        match (self.local_offset(address, bytes.len())?, &self.block) {
            (Some(offset), Some(block)) => block.read_local(offset, bytes),
            _ => self.memory.read(address, bytes)?,
        }
        Ok(())
    }

    /// Copies `bytes` to the thread's stack or variables.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        match (self.local_offset(address, bytes.len())?, &mut self.block) {
            (Some(offset), Some(block)) => block.write_local(offset, bytes),
            _ => self.memory.write(address, bytes)?,
        }
        Ok(())
    }

    /// Where a range is in the thread's local memory, if that is where it points.
    fn local_offset(&self, address: u64, bytes: usize) -> Result<Option<u32>, MemoryError> {
        let Some(area) = self
            .block
            .as_ref()
            .and_then(|block| block.local_area(&self.launch(), address))
        else {
            return Ok(None);
        };
        if u32::try_from(bytes).is_ok_and(|bytes| area.holds(address, bytes)) {
            return Ok(Some(area.offset(address)));
        }
        Err(MemoryError::OutOfRange {
            label: area.home.name().text.clone(),
            offset: address.wrapping_sub(area.base) as i64,
            bytes: bytes as u64,
            size: area.size.into(),
        })
    }

    /// The function, usually a kernel, whose address the thread took.
    pub fn function_at(&self, address: u64) -> Option<&ptx::Function> {
        self.loaded
            .module
            .functions
            .get(address::function(address)?.0 as usize)
    }

    /// The variable of the module that `address` points into, and how far into it.
    pub fn variable_at(&self, address: u64) -> Option<(&ptx::Variable, u64)> {
        let mut offsets = self
            .loaded
            .variables()
            .filter(|(variable, _)| !variable.is_managed)
            .map(|(variable, start)| (variable, address.wrapping_sub(start)));
        offsets.find(|(variable, offset)| *offset < variable.size)
    }

    /// The findings since the last call. The thread goes on past a bad access, as a kernel does.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        self.report.take_findings()
    }

    /// What it has printed since the last call, cut at [`OUTPUT_LIMIT`](crate::OUTPUT_LIMIT).
    pub fn take_output(&mut self) -> String {
        self.report.take_output()
    }
}

fn run_to_call(executor: &mut Executor<Owner>, block: &mut Block<()>) -> Result<(), Stop> {
    let mut watchdog = Watchdog::default();
    while executor.run_turn(block)? == Turn::Paused {
        if watchdog.sees_a_cycle(std::slice::from_ref(block), executor.log.global_changes) {
            return Err(report_hang(executor, block, 1, 0));
        }
    }
    Ok(())
}
