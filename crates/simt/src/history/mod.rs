//! What a machine has done, kept so that any launch can be run again just as it went.
//!
//! A launch repeats exactly, so all that it needs is the memory that it started from.

mod pointers;
mod replay;

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use ptx::FunctionId;

pub(crate) use self::replay::Replay;
use crate::exec::{Heap, Launch};
use crate::memory::{Camera, Memory, Snapshot};
use crate::module::Loaded;
use crate::{Card, Checks, Shape, Texture, Touched};

/// The most memory that snapshots may take. Past it the oldest launches are forgotten.
pub(crate) const MAX_KEPT_BYTES: usize = 1 << 30;

/// A run of fewer warp instructions is always finished, which tells how many launches it has.
const LONG_RUN: u64 = 3_000_000;

pub(crate) struct History {
    /// The numbers of the launches that may be wanted again.
    wanted: RangeInclusive<u64>,
    pub(crate) events: Vec<Event>,
    launches: u64,
    /// Whether it is to know what each launch wrote, which takes time.
    pub(crate) follows_writes: bool,
    may_end_run: bool,
    /// Whether it has ended the run.
    pub(crate) has_ended_run: bool,
    camera: Camera,
    /// By a buffer's address, what the last pointer to it that a kernel was given points to.
    targets: HashMap<u64, ptx::Shape>,
    kept_bytes: usize,
    /// The events before this one have been forgotten.
    oldest: usize,
}

pub(crate) enum Event {
    Launch(Box<Past>),
    /// The host changed the bytes at these addresses.
    Host(Range<u64>, Change),
}

#[derive(Clone, Copy)]
pub(crate) enum Change {
    Uploaded,
    Filled,
    /// They count as never written.
    Poisoned,
    /// They were copied from this address on.
    Copied(u64),
}

/// A launch that has run.
pub(crate) struct Past {
    /// Counted from 1.
    pub(crate) number: u64,
    pub(crate) order: Order,
    /// Nothing if it is not wanted, or has been forgotten.
    pub(crate) start: Option<Start>,
    /// What it did to the buffers that it wrote to.
    pub(crate) writes: Vec<Touched>,
}

/// What a launch was told to run, and within which limits.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub(crate) module: usize,
    pub(crate) function: FunctionId,
    pub(crate) heap: Heap,
    pub(crate) room: u32,
    pub(crate) budget: u64,
    pub(crate) checks: Checks,
}

/// All else that a launch started from.
pub(crate) struct Start {
    pub(crate) memory: Snapshot,
    pub(crate) shape: Shape,
    /// The kernel's pointers, by their names.
    pub(crate) pointers: Vec<(String, u64)>,
    card: Card,
    arguments: Vec<u8>,
    textures: Vec<Option<Texture>>,
    grid_barrier: u64,
    is_reordered: bool,
    bytes: usize,
}

impl History {
    pub(crate) fn new(
        wanted: RangeInclusive<u64>,
        follows_writes: bool,
        may_end_run: bool,
    ) -> Self {
        Self {
            wanted,
            events: Vec::new(),
            launches: 0,
            follows_writes,
            may_end_run,
            has_ended_run: false,
            camera: Camera::default(),
            targets: HashMap::new(),
            kept_bytes: 0,
            oldest: 0,
        }
    }

    /// The launches, each with its index among the events.
    pub(crate) fn launches(&self) -> impl DoubleEndedIterator<Item = (usize, &Past)> {
        let events = self.events.iter().enumerate();
        events.filter_map(|(index, event)| Some((index, event.launch()?)))
    }

    pub(crate) fn note_change(&mut self, memory: &Memory, addresses: Range<u64>, change: Change) {
        if let Some(buffer) = memory.buffer(addresses.start) {
            self.camera.forget(buffer.address);
            self.events.push(Event::Host(addresses, change));
        }
    }

    pub(crate) fn note_free(&mut self, address: u64) {
        self.camera.forget(address);
        self.targets.remove(&address);
    }

    /// Whether the run is to end here, after this many warp instructions.
    pub(crate) fn ends_run(&mut self, instructions: u64) -> bool {
        self.has_ended_run =
            self.may_end_run && self.launches >= *self.wanted.end() && instructions > LONG_RUN;
        self.has_ended_run
    }

    /// Notes a launch that is about to run.
    pub(crate) fn begin_launch(&mut self, launch: &Launch, module: &Loaded, order: Order) {
        self.launches += 1;
        let number = self.launches;
        let start = self
            .wanted
            .contains(&number)
            .then(|| self.start(launch, module, order.function));
        self.kept_bytes += start.as_ref().map_or(0, |it| it.bytes);
        while self.kept_bytes > MAX_KEPT_BYTES && self.oldest < self.events.len() {
            if let Event::Launch(past) = &mut self.events[self.oldest] {
                self.kept_bytes -= past.start.take().map_or(0, |it| it.bytes);
            }
            self.oldest += 1;
        }
        let writes = Vec::new();
        self.events.push(Event::Launch(Box::new(Past {
            number,
            order,
            start,
            writes,
        })));
    }

    /// Notes what that launch touched.
    pub(crate) fn end_launch(&mut self, touched: &[Touched]) {
        if !self.follows_writes {
            self.camera = Camera::default();
        }
        let Some(Event::Launch(past)) = self.events.last_mut() else {
            return;
        };
        for it in touched
            .iter()
            .filter(|it| it.written.len() + it.updated.len() > 0)
        {
            self.camera.forget(it.buffer);
            past.writes.push(Touched {
                read: Vec::new(),
                ..it.clone()
            });
        }
    }

    fn start(&mut self, launch: &Launch, module: &Loaded, function: FunctionId) -> Start {
        let mut arguments = vec![0; launch.arguments.size as usize];
        launch.arguments.read(0, &mut arguments);
        let mut pointers = pointers::in_variables(module, launch.memory);
        pointers.extend(pointers::in_arguments(
            module.module.function(function),
            &arguments,
        ));
        for pointer in &pointers {
            if let Some(buffer) = launch.memory.buffer(pointer.address) {
                self.targets.insert(buffer.address, pointer.target.clone());
            }
        }
        let (mut memory, bytes) = self.camera.take(launch.memory);
        for buffer in &mut memory.buffers {
            if let Some(target) = self.targets.get(&buffer.address) {
                buffer.name = buffer.name.holding(target);
            }
        }
        Start {
            bytes: bytes + size_of_val(&memory.buffers[..]),
            memory,
            shape: launch.shape,
            pointers: pointers
                .into_iter()
                .map(|it| (it.name, it.address))
                .collect(),
            card: launch.card,
            arguments,
            textures: launch.textures.to_vec(),
            grid_barrier: launch.grid_barrier,
            is_reordered: launch.is_reordered,
        }
    }
}

impl Event {
    pub(crate) fn launch(&self) -> Option<&Past> {
        match self {
            Self::Launch(past) => Some(past),
            Self::Host(..) => None,
        }
    }
}

impl Past {
    /// The addresses that it wrote to.
    pub(crate) fn written(&self) -> impl Iterator<Item = Range<u64>> {
        self.writes.iter().flat_map(|it| {
            let runs = it.written.iter().chain(&it.updated);
            runs.map(|run| it.buffer + u64::from(run.start)..it.buffer + u64::from(run.end))
        })
    }
}

pub(crate) fn overlap(one: &Range<u64>, other: &Range<u64>) -> bool {
    one.start < other.end && other.start < one.end
}
