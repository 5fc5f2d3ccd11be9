//! Drives a host function that runs natively, in a process of its own.

use std::rc::Rc;
use std::time::Duration;

use cuda_compile::Source;
use cuda_compile::host::Signature;
use diagnostic::{Kind, Result};

use super::call::Call;
use super::caller::Graded;
use super::engine::{Engine, Input, Step};
use super::host::Host;
use super::loaded::Loaded;
use super::run::HostRun;
use crate::mistake::{Checked, Mistake};
use crate::runtime::{Queued, Reply, Runtime};
use crate::{Direction, Site};

/// One call of a host function, as a process that stops whenever it needs the runtime.
pub trait Process: Host {
    /// Runs it from the start.
    fn start(&self, arguments: &[&[u8]]) -> Result<(Site, Happening)>;
    /// Has its last call return `value`. If `watches`, its next use of each pinned array stops it.
    fn resume(&self, value: u64, watches: bool) -> Result<(Site, Happening)>;
    /// Lets it go on after [`Happening::Touched`].
    fn retry(&self) -> Result<(Site, Happening)>;
}

/// Why a [`Process`] has stopped.
pub enum Happening {
    /// It calls the runtime: see [`Request`](crate::Request).
    Called {
        /// The call's name.
        name: String,
        /// Its arguments.
        arguments: Vec<u64>,
        /// The thread that makes it.
        thread: u64,
    },
    /// It uses managed memory, or pinned memory that is being watched.
    Touched(u64, Direction),
    /// It begins or ends its set-up, in which nothing is timed but kernels.
    SetsUp(bool),
    /// It has crashed on this address, as the text says unless the runtime knows better.
    Faulted(u64, Direction, String),
    /// It has ended without returning, as the text says.
    Failed(Kind, String),
    /// It has returned these bytes, and is to be charged this much time for its own work.
    Returned(Vec<u8>, Duration),
}

struct Native<'a> {
    process: Rc<dyn Process + 'a>,
    is_setting_up: bool,
}

impl<'a> HostRun<'a> {
    /// As [`Self::start`], for a function with this signature that `process` is ready to call.
    pub fn start_process(
        loaded: &'a dyn Loaded,
        (source, signature): (&'a Source, &str),
        process: Rc<dyn Process + 'a>,
        call: Call,
    ) -> Result<Self> {
        let caller = Rc::new(Graded::new(loaded, source, process.clone()));
        let engine = Native {
            process,
            is_setting_up: false,
        };
        Self::new(caller, Box::new(engine), &call).begin(Signature(signature), call)
    }
}

impl<'a> Engine<'a> for Native<'a> {
    fn step(&mut self, runtime: &mut Runtime<'a>, input: Input) -> Result<Step<'a>> {
        let mut stop = match input {
            Input::Arguments(arguments) => self.process.start(arguments)?,
            Input::Value(value) => self.process.resume(value, may_race(runtime))?,
        };
        loop {
            runtime.site = stop.0;
            match self.attend(runtime, stop.1) {
                Ok(Some(step)) => return Ok(step),
                Ok(None) => stop = self.process.retry()?,
                Err(failure) => return Err(failure.at(&runtime.site, &*runtime.caller)),
            }
        }
    }
}

impl<'a> Native<'a> {
    /// Gives nothing if the process is just to go on.
    fn attend(&mut self, runtime: &mut Runtime<'a>, what: Happening) -> Checked<Option<Step<'a>>> {
        Ok(Some(match what {
            Happening::Called {
                name,
                arguments,
                thread,
            } => {
                runtime.thread = thread;
                let reply = answer(runtime, &name, &arguments)?;
                Step::Called(if self.is_setting_up {
                    untimed(runtime, reply)?
                } else {
                    reply
                })
            }
            Happening::Touched(address, direction) => {
                return runtime.stopped_access(address, direction).map(|_| None);
            }
            Happening::SetsUp(is_setting_up) => {
                if !is_setting_up {
                    runtime.arrays.keep_unfreed();
                }
                self.is_setting_up = is_setting_up;
                runtime.history.borrow_mut().allocations.is_setting_up = is_setting_up;
                Step::Called(Reply::when_idle(|_| Ok(())))
            }
            Happening::Faulted(address, direction, message) => {
                runtime.stopped_access(address, direction)?;
                return Err(Mistake::of_kind(Kind::Crash, message).into());
            }
            Happening::Failed(kind, message) => return Err(Mistake::of_kind(kind, message).into()),
            Happening::Returned(result, cpu_time) => Step::Returned { result, cpu_time },
        }))
    }
}

fn answer<'a>(runtime: &mut Runtime<'a>, name: &str, arguments: &[u64]) -> Checked<Reply<'a>> {
    let unsupported = |message| diagnostic::Error::Unsupported(message).into();
    match (name, arguments) {
        ("last_error", &[clears]) => return Ok(Reply::Now(runtime.last_refusal(clears != 0))),
        ("place_managed", _) => {
            let message = "a __managed__ variable is not offered to a host function that needs \
                nvcc; use cudaMallocManaged";
            return Err(unsupported(message.to_owned()));
        }
        _ => {}
    }
    let unknown = || Err(unsupported(format!("gpulab has no call `{name}`")));
    let reply = runtime.answer(name, arguments).unwrap_or_else(unknown);
    reply.or_else(|failure| runtime.refuse(failure).map(Reply::Now))
}

/// Does a call's work now, while the clock is stopped. A launch is left for the clock, and waited for.
fn untimed<'a>(runtime: &mut Runtime<'a>, reply: Reply<'a>) -> Checked<Reply<'a>> {
    if runtime.queue.iter().any(Queued::is_launch) {
        return Ok(Reply::WhenIdle(reply.into_sequel()));
    }
    runtime.flush()?;
    runtime.device.synchronize()?;
    Ok(reply)
}

/// Whether there is work that the host has not waited for, and a race with it would be seen.
fn may_race(runtime: &Runtime) -> bool {
    let review = &runtime.review;
    let is_pending = !review.entries.is_empty() || review.history.pending().next().is_some();
    is_pending && runtime.device.machine().is_some()
}
