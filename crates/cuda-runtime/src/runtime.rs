//! The state of one caller's runtime, and the way that its work reaches the device.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use diagnostic::Result;

use crate::arrays::Arrays;
use crate::handles::Handles;
use crate::mistake::{Checked, Mistake};
use crate::order::{Clock, Cost, Entry, LEGACY, Review, Stamp, Streams, Use, Work};
use crate::{
    Caller, Code, Command, Device, Event, History, HostBlock, Launch, Site, Slice, Stream,
};

/// The value of `cudaSuccess`.
pub(crate) const SUCCESS: u64 = 0;

pub(crate) struct Runtime<'a> {
    pub(crate) device: &'a dyn Device,
    pub(crate) caller: Rc<dyn Caller + 'a>,
    pub(crate) rules: Rules,
    /// The line of the call that is being answered, and the thread that made it.
    pub(crate) site: Site,
    pub(crate) thread: u64,
    /// Whether that call takes stream 0 to be its thread's own.
    pub(crate) has_per_thread_streams: bool,

    pub(crate) arrays: Arrays<'a>,
    /// The length of each range of its own memory that the caller has pinned, by its start.
    pub(crate) registered: BTreeMap<u64, u64>,
    pub(crate) stand_ins: Vec<StandIn>,
    /// The dynamic shared memory that each kernel has opted in to, by the kernel's address.
    pub(crate) shared_limits: HashMap<u64, u32>,

    pub(crate) stream_handles: Handles<UserStream>,
    pub(crate) thread_streams: HashMap<u64, Stream>,
    pub(crate) event_handles: Handles<UserEvent>,
    pub(crate) streams: Streams,
    pub(crate) review: Review,
    pub(crate) history: Rc<RefCell<History>>,
    /// The device memory that was last copied to the host.
    pub(crate) last_download: Option<Slice<u8>>,

    /// What has been asked for, and not yet issued.
    pub(crate) queue: Vec<Queued>,
    /// Whether an event that keeps time has been recorded, and whether one has been read.
    pub(crate) is_timing: bool,
    pub(crate) has_told_time: bool,
    /// Whether the host has waited for the device since this was last cleared.
    pub(crate) has_waited: bool,
    /// The error of a kernel that would have brought a card down.
    pub(crate) fault: Option<Code>,
}

/// How strictly a caller is held, and what it is forgiven.
pub(crate) enum Rules {
    /// A graded host function. It runs ahead of the device, and its first error ends it
    /// unless it has `refusals`.
    Function {
        /// Whether copies across the bus are left out of its time.
        times_kernels_alone: bool,
        /// Whether it runs natively, where the padding in a struct may hold any old pointer.
        is_native: bool,
        /// The host arrays that are its results.
        outputs: Vec<Rc<HostBlock>>,
        refusals: Option<Refusals>,
    },
    /// A whole program, which is treated as a card treats it. Its work is issued call by call.
    Program,
}

/// The calls of a graded function that have been refused so far.
#[derive(Default)]
pub(crate) struct Refusals {
    /// Their lines, each of which is reported once.
    pub(crate) sites: BTreeSet<Site>,
    /// What `cudaGetLastError` would give.
    pub(crate) last: Option<Code>,
}

/// A device array that kernels are given in place of pinned memory that they cannot reach.
#[derive(Clone, Copy)]
pub(crate) struct StandIn {
    pub(crate) host: u64,
    pub(crate) device: Slice<u8>,
    /// Whether the caller knows its address, and so may have put that anywhere.
    pub(crate) is_exposed: bool,
}

pub(crate) struct UserStream {
    pub(crate) stream: Stream,
    pub(crate) flags: u32,
    pub(crate) priority: i32,
}

pub(crate) struct UserEvent {
    pub(crate) event: Event,
    pub(crate) keeps_time: bool,
    pub(crate) recorded: Option<Stamp>,
}

pub(crate) enum Queued {
    Command(Command),
    Launch(Launch),
}

impl Queued {
    pub(crate) fn is_launch(&self) -> bool {
        matches!(self, Self::Launch(_))
    }
}

/// How a call is answered.
pub(crate) enum Reply<'a> {
    Now(u64),
    /// With what this gives, once everything in the queue is done.
    WhenIdle(Sequel<'a>),
}

pub(crate) type Sequel<'a> = Box<dyn FnOnce(&mut Runtime<'a>) -> Checked<u64> + 'a>;

impl<'a> Reply<'a> {
    pub(crate) const DONE: Self = Self::Now(SUCCESS);

    pub(crate) fn when_idle(sequel: impl FnOnce(&mut Runtime<'a>) -> Checked + 'a) -> Self {
        Self::WhenIdle(Box::new(|runtime| sequel(runtime).map(|()| SUCCESS)))
    }

    /// What gives its value once the device is idle.
    pub(crate) fn into_sequel(self) -> Sequel<'a> {
        match self {
            Self::Now(value) => Box::new(move |_| Ok(value)),
            Self::WhenIdle(sequel) => sequel,
        }
    }
}

impl<'a> Runtime<'a> {
    pub(crate) fn new(device: &'a dyn Device, caller: Rc<dyn Caller + 'a>, rules: Rules) -> Self {
        Self {
            device,
            caller,
            rules,
            site: Site::default(),
            thread: 0,
            has_per_thread_streams: false,
            arrays: Arrays::new(device),
            registered: BTreeMap::new(),
            stand_ins: Vec::new(),
            shared_limits: HashMap::new(),
            stream_handles: Handles::streams(),
            thread_streams: HashMap::new(),
            event_handles: Handles::events(),
            streams: Streams::default(),
            review: Review::default(),
            history: Rc::default(),
            last_download: None,
            queue: Vec::new(),
            is_timing: false,
            has_told_time: false,
            has_waited: false,
            fault: None,
        }
    }

    pub(crate) fn is_program(&self) -> bool {
        matches!(self.rules, Rules::Program)
    }

    /// Whether a call that a card would refuse gives the caller an error code.
    pub(crate) fn gives_error_codes(&self) -> bool {
        !matches!(self.rules, Rules::Function { refusals: None, .. })
    }

    /// The stream that a handle names. CUDA's own are 0, `cudaStreamLegacy` and `cudaStreamPerThread`.
    pub(crate) fn stream(&mut self, handle: u64) -> Checked<Stream> {
        Ok(match (handle, self.has_per_thread_streams) {
            (0, false) | (1, _) => LEGACY,
            (0 | 2, _) => *self
                .thread_streams
                .entry(self.thread)
                .or_insert_with(|| self.streams.add(true)),
            _ => self.stream_handles.get(handle)?.stream,
        })
    }

    /// Whether a race with a stream or the host is possible, and can be seen.
    pub(crate) fn is_watching(&self) -> bool {
        let is_possible =
            self.streams.are_several() || self.arrays.has_shared() || !self.registered.is_empty();
        is_possible && !self.device.is_card()
    }

    /// The work of the call that is being answered.
    pub(crate) fn work(&self, noun: impl Into<String>, uses: Vec<Use>) -> Work {
        Work {
            noun: noun.into(),
            site: self.site.clone(),
            uses,
            signals: false,
            signals_host: false,
        }
    }

    /// Keeps an entry for review. On a card there is nothing to review.
    pub(crate) fn note(&mut self, entry: Entry) {
        if !self.device.is_card() {
            self.review.entries.push(entry);
        }
    }

    /// Gives work other than a launch its place on `stream`.
    pub(crate) fn stamp(&mut self, stream: Stream, work: Work, cost: Cost) -> Stamp {
        let stamp = self.streams.stamp(stream);
        self.note(Entry::Queued(stamp.clone(), work, cost));
        stamp
    }

    /// Notes that the host waits for `clock` before it goes on.
    pub(crate) fn wait_for(&mut self, clock: Clock) {
        self.streams.see(&clock);
        self.note(Entry::Waited(clock));
        self.has_waited = true;
    }

    pub(crate) fn wait_for_everything(&mut self) {
        self.wait_for(self.streams.everything());
    }

    pub(crate) fn push(&mut self, command: Command) {
        self.queue.push(Queued::Command(command));
    }

    /// Hands the queue to the device. It is left full, since emptying it can wait for the clock to stop.
    pub(crate) fn issue(&mut self) -> Result<()> {
        for queued in &self.queue {
            match queued {
                _ if self.fault.is_some() => break,
                Queued::Command(command) => self.device.issue(command)?,
                Queued::Launch(launch) => {
                    let effects = self.caller.launch(launch)?;
                    self.fault = effects.fault;
                    if !self.device.is_card() {
                        self.review.effects.push_back(effects);
                    }
                }
            }
        }
        Ok(())
    }

    /// Issues the queue and empties it.
    pub(crate) fn flush(&mut self) -> Result<()> {
        let issued = self.issue();
        self.queue.clear();
        issued
    }

    /// The races in all that has been issued, each with its line.
    pub(crate) fn races(&mut self) -> Vec<(Site, Mistake)> {
        self.review.catch_up(&self.streams, &mut self.arrays)
    }

    pub(crate) fn warn(&self, mistake: Mistake) {
        self.caller
            .report(mistake.into_warning().at(&self.site, &*self.caller));
    }
}
