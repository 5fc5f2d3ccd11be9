//! One call of a host function, from its arguments to its result.
//!
//! The function runs ahead with the clock stopped, and the work that it asks for is queued. When
//! it has to wait for the device, the clock starts and the queue is issued at the speed of native
//! code. The clock stops again only once the device is idle, so no kernel ever runs untimed.

use std::cell::RefMut;

use cuda_compile::host::Signature;
use diagnostic::{Error, Kind, Result, text};
use simt::{HostAccess, HostStep, HostThread, LaunchError};

use crate::allocate::Allocator;
use crate::call::{Call, Passed};
use crate::command::Command;
use crate::handles::Handles;
use crate::launch::Launches;
use crate::memory::{Memory, Origin};
use crate::mistake::{Checked, Failure, Mistake, Site};
use crate::program::{HostProgram, INSTRUCTION_BUDGET};
use crate::{Device, HostMemory, HostRange, Slice};

/// The most commands that are queued before they are issued.
const MAX_QUEUED: usize = 4096;

/// A call that has begun, and has not yet given the device anything to do.
#[must_use = "nothing runs on the device until the call is finished"]
pub struct HostRun<'a> {
    pub(crate) device: &'a dyn Device,
    pub(crate) program: &'a HostProgram,
    pub(crate) thread: RefMut<'a, HostThread>,
    pub(crate) call: Call,
    pub(crate) memory: Memory<'a>,
    pub(crate) allocator: Allocator,
    pub(crate) handles: Handles,
    pub(crate) launches: Launches<'a>,
    pub(crate) queue: Vec<Command<'a>>,
    /// The line of the runtime call that is being answered.
    pub(crate) site: Site,
    /// What the function has returned.
    pub(crate) result: Vec<u8>,
    /// The arrays of [`Call::with_host_output`], each with its place on the device.
    pub(crate) outputs: Vec<(HostRange, Slice<u8>)>,
    next: Next<'a>,
}

/// How a call of the runtime is answered.
pub(crate) enum Reply<'a> {
    Now(u64),
    /// With what this gives, once everything in the queue is done.
    WhenIdle(Sequel<'a>),
}

type Sequel<'a> = Box<dyn FnOnce(&mut HostRun<'a>) -> Checked<u64> + 'a>;

/// The value of `cudaSuccess`.
pub(crate) const SUCCESS: u64 = 0;

impl<'a> Reply<'a> {
    pub(crate) fn when_idle(sequel: impl FnOnce(&mut HostRun<'a>) -> Checked<u64> + 'a) -> Self {
        Self::WhenIdle(Box::new(sequel))
    }
}

/// What to do once the device is idle.
enum Next<'a> {
    Resume(Sequel<'a>),
    WrapUp,
    Nothing,
}

impl<'a> HostRun<'a> {
    /// Runs the function up to its first wait for the device.
    pub fn start(device: &'a dyn Device, program: &'a HostProgram, call: Call) -> Result<Self> {
        let busy = |_| Error::Setup("a host function's last call is not finished".to_owned());
        let mut run = Self {
            device,
            program,
            thread: program.thread.try_borrow_mut().map_err(busy)?,
            call,
            memory: Memory::new(device, &program.blocks),
            allocator: Allocator::default(),
            handles: Handles::default(),
            launches: Launches::default(),
            queue: Vec::new(),
            site: Site {
                file: "".into(),
                line: 0,
            },
            result: Vec::new(),
            outputs: Vec::new(),
            next: Next::Nothing,
        };
        let arguments = run
            .stage_arguments()
            .map_err(|failure| run.blame(failure))?;
        let arguments: Vec<&[u8]> = arguments.iter().map(Vec::as_slice).collect();
        let step = run.step(|thread, heap| thread.start(&arguments, heap))?;
        run.run_until_blocked(step)?;
        run.run_while_idle()?;
        Ok(run)
    }

    /// Runs the rest of the function. Like launch code, it may leave work queued on the device.
    pub fn finish(mut self) -> Result<()> {
        let device = self.device;
        loop {
            if !self.queue.is_empty() {
                device.start_clock()?;
            }
            self.queue
                .iter()
                .try_for_each(|command| device.issue(command))?;
            if matches!(self.next, Next::Nothing) {
                return Ok(());
            }
            device.off_the_clock(&mut || {
                self.queue.clear();
                self.run_while_idle()
            })?;
        }
    }

    fn stage_arguments(&mut self) -> Checked<Vec<Vec<u8>>> {
        let names = Signature(&self.program.signature).parameter_names();
        let arguments = std::mem::take(&mut self.call.arguments)
            .into_iter()
            .zip(names);
        let staged = arguments.map(|(argument, name)| match argument {
            Passed::Value(bytes) => Ok(bytes),
            Passed::HostInput(array) => self.stage_array(name, array, true),
            Passed::HostOutput(array) => self.stage_array(name, array, false),
        });
        staged.collect()
    }

    fn stage_array(&mut self, name: &str, array: Slice<u8>, is_input: bool) -> Checked<Vec<u8>> {
        let origin = Origin::GivenOnHost(match self.call.pins_host_arrays {
            true => HostMemory::Pinned,
            false => HostMemory::Pageable,
        });
        let copy = self.memory.add_on_host(name, array.bytes(), origin, None)?;
        let device = self.device;
        match copy.whole() {
            Some(range) if is_input => range.with_bytes(|to| device.read(array.address, to))?,
            range => self.outputs.extend(range.map(|range| (range, array))),
        }
        Ok(copy.start.to_le_bytes().to_vec())
    }

    fn run_while_idle(&mut self) -> Result<()> {
        while self.queue.is_empty() {
            match std::mem::replace(&mut self.next, Next::Nothing) {
                Next::Resume(sequel) => {
                    let value = sequel(self).map_err(|failure| self.blame(failure))?;
                    let step = self.resume(value)?;
                    self.run_until_blocked(step)?;
                }
                Next::WrapUp => self.wrap_up()?,
                Next::Nothing => break,
            }
        }
        Ok(())
    }

    fn run_until_blocked(&mut self, mut step: HostStep) -> Result<()> {
        while let HostStep::Call(call) = step {
            self.site = Site {
                file: call.file.as_str().into(),
                line: call.line,
            };
            let sequel: Sequel = match self.answer(&call).map_err(|failure| self.blame(failure))? {
                Reply::Now(value) if self.queue.len() < MAX_QUEUED => {
                    step = self.resume(value)?;
                    continue;
                }
                Reply::Now(value) => Box::new(move |_| Ok(value)),
                Reply::WhenIdle(sequel) => sequel,
            };
            self.next = Next::Resume(sequel);
            return Ok(());
        }
        for (site, leak) in self.memory.leaks() {
            self.warn(leak, &site);
        }
        if self.call.result.is_some()
            || self.memory.holds_host_arrays()
            || self.queue.iter().any(Command::uses_host_memory)
        {
            self.next = Next::WrapUp;
        }
        Ok(())
    }

    /// Puts the results where the caller wants them, and gives back the host's memory.
    fn wrap_up(&mut self) -> Result<()> {
        let device = self.device;
        for (from, to) in self.outputs.drain(..) {
            from.with_bytes(|bytes| device.write(to, bytes))?;
        }
        self.memory = Memory::new(device, &self.program.blocks);
        self.call
            .result
            .map_or(Ok(()), |to| device.write(to, &self.result))
    }

    fn resume(&mut self, value: u64) -> Result<HostStep> {
        self.step(|thread, heap| thread.resume(&value.to_le_bytes(), heap))
    }

    /// Runs the thread up to its next call, unless it makes a mistake on the way.
    fn step(
        &mut self,
        run: impl FnOnce(&mut HostThread, simt::HostHeap) -> Result<HostStep, LaunchError>,
    ) -> Result<HostStep> {
        let (source, mut first_mistake) = (&self.program.source, None);
        let step = run(&mut self.thread, &mut |mut access: HostAccess| {
            self.memory.access(&mut access).unwrap_or_else(|failure| {
                let site = Site {
                    file: access.file.into(),
                    line: access.line,
                };
                first_mistake.get_or_insert_with(|| failure.at(&site, source));
                true
            })
        });
        self.collect_output();
        let finding = self.thread.take_findings().into_iter().next();
        if let Some(error) = first_mistake.or_else(|| finding.map(|it| self.stopped_by(it))) {
            return Err(error);
        }
        step.map_err(|error| Error::Signature(format!("cannot call the host function: {error}")))
    }

    fn collect_output(&mut self) {
        let printed = self.thread.take_output();
        if !printed.is_empty() {
            self.device.print(&printed);
        }
    }

    fn stopped_by(&self, finding: simt::Finding) -> Error {
        let mistake = match finding.kind {
            Kind::Timeout | Kind::Hang => {
                let budget = text::count(INSTRUCTION_BUDGET);
                let message = format!(
                    "the host function does not end within its budget of {budget} instructions"
                );
                Mistake::of_kind(Kind::Timeout, message).advise(
                    "look for a loop that never ends, and leave work on each element to kernels",
                )
            }
            Kind::Assert => {
                Mistake::of_kind(Kind::Assert, format!("on the host, {}", finding.message))
            }
            _ => Mistake::of_kind(
                Kind::OutOfBounds,
                format!("on the host, {}", finding.message),
            ),
        };
        let site = Site {
            file: finding.file.into(),
            line: finding.line,
        };
        Error::Host(Box::new(mistake.error_at(&site, &self.program.source)))
    }

    fn blame(&self, failure: Failure) -> Error {
        failure.at(&self.site, &self.program.source)
    }

    pub(crate) fn warn(&self, mistake: Mistake, site: &Site) {
        self.device
            .warn(mistake.warning_at(site, &self.program.source));
    }
}
