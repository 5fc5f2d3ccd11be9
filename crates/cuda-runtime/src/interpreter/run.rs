//! One call of a host function, from its arguments to its result.
//!
//! The function runs ahead with the clock stopped, and the work that it asks for is queued. When
//! it has to wait for the device, the clock starts and the queue is issued at the speed of native
//! code. The clock stops again only once the device is idle, so no kernel ever runs untimed.

use std::rc::Rc;

use cuda_compile::host::Signature;
use diagnostic::{Error, Kind, Result, text};
use simt::{HostAccess, HostCall, HostStep, HostThread, LaunchError};

use super::Loaded;
use super::call::{Call, Passed};
use super::caller::Interpreted;
use super::launch::Launches;
use super::program::{HostProgram, INSTRUCTION_BUDGET};
use crate::api::word;
use crate::arrays::{Array, Arrays};
use crate::mistake::{Checked, Failure, Mistake};
use crate::runtime::{Queued, Reply, Rules, Runtime, Sequel};
use crate::{Caller, Command, HostRange, Side, Site, Slice};

/// The most commands that are queued before they are issued.
const MAX_QUEUED: usize = 4096;

/// A call that has begun, and has not yet given the device anything to do.
#[must_use = "nothing runs on the device until the call is finished"]
pub struct HostRun<'a> {
    runtime: Runtime<'a>,
    caller: Rc<Interpreted<'a>>,
    launches: Launches,
    /// What the function has returned, and where that is to go.
    result: Vec<u8>,
    result_to: Option<Slice<u8>>,
    /// The arrays of [`Call::with_host_output`], each with its place on the device.
    outputs: Vec<(HostRange, Slice<u8>)>,
    next: Next<'a>,
}

/// What to do once the device is idle.
enum Next<'a> {
    Resume(Sequel<'a>),
    WrapUp,
    Nothing,
}

impl<'a> HostRun<'a> {
    /// Runs the function up to its first wait for the device.
    pub fn start(loaded: &'a dyn Loaded, program: &'a HostProgram, call: Call) -> Result<Self> {
        let caller = Rc::new(Interpreted::new(loaded, program));
        let rules = Rules::Function {
            times_kernels_alone: call.times_kernels_alone,
            outputs: Vec::new(),
        };
        let mut run = Self {
            runtime: Runtime::new(loaded.device(), caller.clone(), rules),
            caller,
            launches: Launches::default(),
            result: Vec::new(),
            result_to: call.result,
            outputs: Vec::new(),
            next: Next::Nothing,
        };
        run.runtime.history = loaded.history();
        for (label, memory) in &program.managed {
            run.runtime
                .arrays
                .add(Array::given(label.clone(), *memory, Side::Managed));
        }
        let arguments = run
            .stage_arguments(call)
            .map_err(|failure| run.blame(failure))?;
        let arguments: Vec<&[u8]> = arguments.iter().map(Vec::as_slice).collect();
        let step = run.step(|thread, heap| thread.start(&arguments, heap))?;
        run.run_until_blocked(step)?;
        run.run_while_idle()?;
        Ok(run)
    }

    /// Runs the rest of the function. Like launch code, it may leave work queued on the device.
    pub fn finish(mut self) -> Result<()> {
        let device = self.runtime.device;
        loop {
            if !self.runtime.queue.is_empty() {
                device.start_clock()?;
            }
            self.runtime.issue()?;
            self.check_order()?;
            if matches!(self.next, Next::Nothing) {
                return Ok(());
            }
            device.off_the_clock(&mut || {
                self.runtime.queue.clear();
                self.run_while_idle()
            })?;
        }
    }

    /// Fails at the first race in all that has been issued.
    fn check_order(&mut self) -> Result<()> {
        for (site, race) in self.runtime.races() {
            match race.at(&site, &*self.caller) {
                finding if finding.is_error() => return Err(Error::Host(Box::new(finding))),
                warning => self.caller.report(warning),
            }
        }
        Ok(())
    }

    fn stage_arguments(&mut self, call: Call) -> Checked<Vec<Vec<u8>>> {
        let side = if call.pins_host_arrays {
            Side::Pinned
        } else {
            Side::Pageable
        };
        let names = Signature(&self.caller.program.signature).parameter_names();
        let staged = call
            .arguments
            .into_iter()
            .zip(names)
            .map(|(argument, name)| match argument {
                Passed::Value(bytes) => Ok(bytes),
                Passed::HostInput(array) => self.stage_array(name, array, side, true),
                Passed::HostOutput(array) => self.stage_array(name, array, side, false),
            });
        staged.collect()
    }

    fn stage_array(
        &mut self,
        name: &str,
        array: Slice<u8>,
        side: Side,
        is_input: bool,
    ) -> Checked<Vec<u8>> {
        let copy = self.caller.host_memory(array.bytes(), side)?;
        let given = Array::given(
            name.to_owned(),
            Slice::from_raw(copy.address, array.len()),
            side,
        );
        let whole = self
            .runtime
            .arrays
            .add(Array {
                block: copy.block,
                ..given
            })
            .whole();
        match (whole, &mut self.runtime.rules) {
            (Some(range), Rules::Function { outputs, .. }) if !is_input => {
                outputs.push(Rc::clone(&range.block));
                self.outputs.push((range, array));
            }
            (Some(range), _) => {
                range.with_bytes(|to| self.runtime.device.read(array.address, to))?
            }
            (None, _) => {}
        }
        Ok(copy.address.to_le_bytes().to_vec())
    }

    fn run_while_idle(&mut self) -> Result<()> {
        while self.runtime.queue.is_empty() {
            match std::mem::replace(&mut self.next, Next::Nothing) {
                Next::Resume(sequel) => {
                    let value = sequel(&mut self.runtime).map_err(|failure| self.blame(failure))?;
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
            self.runtime.site = Site {
                file: call.file.as_str().into(),
                line: call.line,
            };
            let sequel: Sequel = match self.answer(&call).map_err(|failure| self.blame(failure))? {
                Reply::Now(value) if self.runtime.queue.len() < MAX_QUEUED => {
                    step = self.resume(value)?;
                    continue;
                }
                Reply::Now(value) => Box::new(move |_| Ok(value)),
                Reply::WhenIdle(sequel) => sequel,
            };
            self.next = Next::Resume(sequel);
            return Ok(());
        }
        for (site, leak) in self.runtime.leaks("the host function returns") {
            self.caller.report(leak.at(&site, &*self.caller));
        }
        let uses_host_memory = |queued: &Queued| {
            matches!(
                queued,
                Queued::Command(
                    Command::Upload(..) | Command::Download(..) | Command::HostCopy(..)
                )
            )
        };
        if self.result_to.is_some()
            || self.runtime.arrays.holds_blocks()
            || self.runtime.queue.iter().any(uses_host_memory)
        {
            self.next = Next::WrapUp;
        }
        Ok(())
    }

    fn answer(&mut self, call: &HostCall) -> Checked<Reply<'a>> {
        let words: Vec<u64> = call.arguments.iter().map(|bytes| word(bytes)).collect();
        let (queued, runtime) = (self.runtime.queue.len(), &mut self.runtime);
        let reply = if let ("gpulab_return", &[from, len]) = (call.name.as_str(), &words[..]) {
            self.result = runtime.load(from, len)?;
            Reply::DONE
        } else if let Some(value) = self.launches.answer(runtime, &self.caller, call, &words) {
            Reply::Now(value?)
        } else {
            let of_cuda = call
                .name
                .strip_prefix("gpulab_")
                .and_then(|name| runtime.answer(name, &words));
            of_cuda.unwrap_or_else(|| runtime.answer_library(&call.name, &words))?
        };
        self.launches
            .count(&runtime.queue[queued..], &self.caller)?;
        Ok(reply)
    }

    /// Puts the results where the caller wants them, and gives back the host's memory.
    fn wrap_up(&mut self) -> Result<()> {
        // The races need the arrays' names.
        self.check_order()?;
        let device = self.runtime.device;
        for (from, to) in self.outputs.drain(..) {
            from.with_bytes(|bytes| device.write(to.address, bytes))?;
        }
        self.runtime.arrays = Arrays::new(device);
        if let Rules::Function { outputs, .. } = &mut self.runtime.rules {
            outputs.clear();
        }
        let Some(to) = self.result_to else {
            return Ok(());
        };
        if to.len() != self.result.len() {
            return Err(Error::Signature(format!(
                "the host function returns {} bytes, and not {}",
                self.result.len(),
                to.len()
            )));
        }
        device.write(to.address, &self.result)
    }

    fn resume(&mut self, value: u64) -> Result<HostStep> {
        self.step(|thread, heap| thread.resume(&value.to_le_bytes(), heap))
    }

    /// Runs the thread up to its next call, unless it makes a mistake on the way.
    fn step(
        &mut self,
        run: impl FnOnce(&mut HostThread, simt::HostHeap) -> Result<HostStep, LaunchError>,
    ) -> Result<HostStep> {
        let (program, mut first_mistake) = (self.caller.program, None);
        let mut thread = program.thread.borrow_mut();
        let step = run(&mut thread, &mut |mut access: HostAccess| {
            if *self.runtime.site.file != *access.file {
                self.runtime.site.file = access.file.into();
            }
            self.runtime.site.line = access.line;
            self.runtime.access(&mut access).unwrap_or_else(|failure| {
                first_mistake.get_or_insert_with(|| failure.at(&self.runtime.site, &*self.caller));
                true
            })
        });
        let printed = thread.take_output();
        if !printed.is_empty() {
            self.caller.loaded.print(&printed);
        }
        let finding = thread.take_findings().into_iter().next();
        if let Some(error) = first_mistake.or_else(|| finding.map(|it| self.stopped_by(it))) {
            return Err(error);
        }
        step.map_err(|error| Error::Signature(format!("cannot call the host function: {error}")))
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
                // It may be false because of an uninitialised value in what the host has just fetched.
                _ = self
                    .runtime
                    .last_download
                    .map(|memory| self.runtime.device.judge_output(memory));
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
        Error::Host(Box::new(mistake.at(&site, &*self.caller)))
    }

    fn blame(&self, failure: Failure) -> Error {
        failure.at(&self.runtime.site, &*self.caller)
    }
}
