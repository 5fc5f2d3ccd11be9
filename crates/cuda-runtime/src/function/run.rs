//! One call of a host function, from its arguments to its result.
//!
//! The function runs ahead with the clock stopped, and the work that it asks for is queued. When
//! it has to wait for the device, the clock starts and the queue is issued at the speed of native
//! code. The clock stops again only once the device is idle, so no kernel ever runs untimed.

use std::rc::Rc;
use std::time::Duration;

use cuda_compile::host::Signature;
use diagnostic::{Error, Kind, Result, text};

use super::call::{Call, Passed};
use super::caller::Graded;
use super::engine::{Engine, Input, Step};
use crate::arrays::{Array, Arrays};
use crate::mistake::{Checked, Failure, Mistake};
use crate::runtime::{Queued, Refusals, Reply, Rules, Runtime, Sequel};
use crate::{Caller, Command, HostRange, Side, Slice};

/// The most launches in one call.
const MAX_LAUNCHES: u64 = 200_000;

/// The most commands that are queued before they are issued.
const MAX_QUEUED: usize = 4096;

/// A call that has begun, and has not yet given the device anything to do.
#[must_use = "nothing runs on the device until the call is finished"]
pub struct HostRun<'a> {
    pub(crate) runtime: Runtime<'a>,
    caller: Rc<Graded<'a>>,
    engine: Box<dyn Engine<'a> + 'a>,
    launches: u64,
    /// The function's own work, which was done with the clock stopped and is still to be added.
    cpu_time: Duration,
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
    pub(crate) fn new(
        caller: Rc<Graded<'a>>,
        engine: Box<dyn Engine<'a> + 'a>,
        call: &Call,
    ) -> Self {
        let rules = Rules::Function {
            times_kernels_alone: call.times_kernels_alone,
            is_native: caller.source.is_native(),
            outputs: Vec::new(),
            refusals: caller.source.is_lenient().then(Refusals::default),
        };
        Self {
            runtime: Runtime::new(caller.loaded.device(), caller.clone(), rules),
            caller,
            engine,
            launches: 0,
            cpu_time: Duration::ZERO,
            result: Vec::new(),
            result_to: call.result,
            outputs: Vec::new(),
            next: Next::Nothing,
        }
    }

    /// Runs the function up to its first wait for the device.
    pub(crate) fn begin(mut self, signature: Signature, call: Call) -> Result<Self> {
        self.runtime.history = self.caller.loaded.history();
        let arguments = self
            .stage_arguments(signature, call)
            .map_err(|failure| self.blame(failure))?;
        let arguments: Vec<&[u8]> = arguments.iter().map(Vec::as_slice).collect();
        self.run_until_blocked(Input::Arguments(&arguments))?;
        self.run_while_idle()?;
        Ok(self)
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
                device.charge(self.cpu_time);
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

    fn stage_arguments(&mut self, signature: Signature, call: Call) -> Checked<Vec<Vec<u8>>> {
        let side = if call.pins_host_arrays {
            Side::Pinned
        } else {
            Side::Pageable
        };
        let names = signature.parameter_names();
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
        let copy = self.caller.host.memory(array.bytes(), side)?;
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
                    self.run_until_blocked(Input::Value(value))?;
                }
                Next::WrapUp => self.wrap_up()?,
                Next::Nothing => break,
            }
        }
        Ok(())
    }

    fn run_until_blocked(&mut self, mut input: Input) -> Result<()> {
        (self.result, self.cpu_time) = loop {
            let queued = self.runtime.queue.len();
            let reply = match self.engine.step(&mut self.runtime, input)? {
                Step::Called(reply) => reply,
                Step::Returned { result, cpu_time } => break (result, cpu_time),
            };
            if self
                .runtime
                .queue
                .iter()
                .skip(queued)
                .any(Queued::is_launch)
            {
                self.count_launch().map_err(|failure| self.blame(failure))?;
            }
            match reply {
                Reply::Now(value) if self.runtime.queue.len() < MAX_QUEUED => {
                    input = Input::Value(value)
                }
                reply => {
                    self.next = Next::Resume(reply.into_sequel());
                    return Ok(());
                }
            }
        };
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

    fn count_launch(&mut self) -> Checked {
        self.launches += 1;
        if self.launches > MAX_LAUNCHES {
            let message = format!(
                "the host function has made {} launches, which is the limit",
                text::count(MAX_LAUNCHES)
            );
            let advice = "look for a loop that never ends, or give each launch more of the work";
            return Err(Mistake::of_kind(Kind::Timeout, message)
                .advise(advice)
                .into());
        }
        self.engine.note_launch();
        Ok(())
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

    fn blame(&self, failure: Failure) -> Error {
        failure.at(&self.runtime.site, &*self.caller)
    }
}
