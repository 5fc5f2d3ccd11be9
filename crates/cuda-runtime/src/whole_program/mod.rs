//! The runtime as a whole program meets it: each call is done at once, and gives CUDA's error code.

mod errors;

use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use diagnostic::{Error, Kind};
use simt::model::CardProfile;

use self::errors::Errors;
use crate::arrays::Array;
use crate::mistake::{Checked, Failure, Mistake};
use crate::order::{Mode, Timeline};
use crate::runtime::{Reply, Rules, Runtime, SUCCESS};
use crate::{Caller, Code, Device, Direction, Side, Site, Slice};

/// The calls that still work once a kernel has brought the card down.
const NEED_NO_CARD: [&str; 5] = [
    "describe",
    "attribute",
    "use_device",
    "reset",
    "not_offered",
];

/// One process's runtime.
pub struct WholeProgram<'a> {
    runtime: Runtime<'a>,
    errors: Errors,
    /// A card tells of a kernel's fault only once the host has waited for it.
    is_fault_known: bool,
}

/// One call of those that `calls.h` declares.
pub struct Request<'a> {
    /// Its name, less `gpulab_`.
    pub name: &'a str,
    /// Its arguments, each widened to 64 bits.
    pub arguments: &'a [u64],
    /// The user's line that led to it.
    pub site: Site,
    /// The thread that made it.
    pub thread: u64,
    /// Whether stream 0 is that thread's own.
    pub has_per_thread_streams: bool,
}

/// Memory that the host must keep clear of until it has waited.
pub struct Pending<'a> {
    /// Addresses within one array, rising and apart.
    pub ranges: &'a [Range<u64>],
    /// Whether the work only reads them, so that the host may too.
    pub is_read_only: bool,
}

impl<'a> WholeProgram<'a> {
    /// Its events give the times that `profile` estimates.
    pub fn new(device: &'a dyn Device, caller: Rc<dyn Caller + 'a>, profile: CardProfile) -> Self {
        let mut runtime = Runtime::new(device, caller, Rules::Program);
        runtime.review.timeline = Some(Timeline::new(profile));
        Self {
            runtime,
            errors: Errors::default(),
            is_fault_known: false,
        }
    }

    /// Does what is asked, and gives a `cudaError_t`.
    pub fn answer(&mut self, request: Request) -> u64 {
        let Request {
            name,
            arguments,
            site,
            thread,
            has_per_thread_streams,
        } = request;
        let runtime = &mut self.runtime;
        (runtime.site, runtime.thread) = (site, thread);
        (runtime.has_per_thread_streams, runtime.has_waited) = (has_per_thread_streams, false);
        if let ("last_error", &[clears]) = (name, arguments) {
            return self
                .errors
                .fetch(thread, clears != 0)
                .map_or(SUCCESS, |code| code as u64);
        }
        let needs_card = !NEED_NO_CARD.contains(&name);
        if !(self.is_fault_known && needs_card) {
            let outcome = self.perform(name, arguments);
            self.report_races();
            self.is_fault_known =
                self.runtime.fault.is_some() && (self.is_fault_known || self.runtime.has_waited);
            if let Err(failure) = outcome {
                return self.fail(failure) as u64;
            }
        }
        let fault = self
            .runtime
            .fault
            .filter(|_| self.is_fault_known && needs_card);
        fault.map_or(SUCCESS, |code| self.errors.repeat(thread, code) as u64)
    }

    fn perform(&mut self, name: &str, arguments: &[u64]) -> Checked {
        let unknown = || {
            Err(Mistake::of_kind(Kind::Unsupported, format!("gpulab has no call `{name}`")).into())
        };
        let reply = self
            .runtime
            .answer(name, arguments)
            .unwrap_or_else(unknown)?;
        self.runtime.flush()?;
        if let Reply::WhenIdle(sequel) = reply {
            sequel(&mut self.runtime)?;
        }
        Ok(())
    }

    fn fail(&mut self, failure: Failure) -> Code {
        let mistake = match failure {
            _ if self.runtime.caller.is_gone() => return Code::InvalidValue,
            Failure::Mistake(mistake) => *mistake,
            Failure::Device(error) => {
                // What that work should have written is missing, so nothing after it may succeed.
                self.runtime.fault = Some(Code::NotSupported);
                let kind = if matches!(error, Error::Unsupported(_)) {
                    Kind::Unsupported
                } else {
                    Kind::Crash
                };
                Mistake::of_kind(kind, error.to_string()).giving(Code::NotSupported)
            }
        };
        let Runtime {
            site,
            thread,
            caller,
            ..
        } = &self.runtime;
        self.errors.add(mistake, site, *thread, &**caller)
    }

    fn report_races(&mut self) {
        for (site, race) in self.runtime.races() {
            self.runtime
                .caller
                .report(race.at(&site, &*self.runtime.caller));
        }
    }

    /// Tells of a `__managed__` variable.
    pub fn add_managed(&mut self, label: String, memory: Slice<u8>) {
        self.runtime
            .arrays
            .add(Array::given(label, memory, Side::Managed));
    }

    /// Counts time that the host spent on its own work, which events on a card would too.
    pub fn pass_time(&mut self, time: Duration) {
        self.runtime
            .review
            .timeline
            .iter_mut()
            .for_each(|it| it.pass(time.as_nanos() as f64));
    }

    /// Whether the last call waited for the device, which is when a card passes on what kernels print.
    pub fn has_waited(&self) -> bool {
        self.runtime.has_waited
    }

    /// Whether the program has been given a time by its events.
    pub fn has_told_time(&self) -> bool {
        self.runtime.has_told_time
    }

    /// The memory of the work that the host has not waited for.
    pub fn pending(&self) -> impl Iterator<Item = Pending<'_>> {
        let uses = self.runtime.review.history.pending();
        uses.map(|it| Pending {
            ranges: &it.ranges,
            is_read_only: it.mode == Mode::Read,
        })
    }

    /// Judges the host's use of `address` at `site`, which the processor has stopped. Tells whether
    /// that is in any array that the runtime has given out.
    pub fn judge_access(&mut self, address: u64, direction: Direction, site: Site) -> bool {
        let runtime = &mut self.runtime;
        runtime.site = site;
        let outcome = runtime.stopped_access(address, direction);
        let is_known = !matches!(outcome, Ok(false));
        if let Err(Failure::Mistake(mistake)) = outcome {
            runtime
                .caller
                .report(mistake.at(&runtime.site, &*runtime.caller));
        }
        self.report_races();
        is_known
    }

    /// Reports the calls that failed and, if the program has ended well, what it never freed.
    pub fn finish(self, has_ended_well: bool) {
        let caller = &*self.runtime.caller;
        self.errors
            .into_findings()
            .for_each(|finding| caller.report(finding));
        if has_ended_well && self.runtime.fault.is_none() {
            for (site, leak) in self.runtime.leaks("the program ends") {
                caller.report(leak.at(&site, caller));
            }
        }
    }
}
