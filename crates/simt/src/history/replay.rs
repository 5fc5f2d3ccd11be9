//! Runs a past launch again, on a copy of the memory that it started from.

use std::sync::Arc;

use diagnostic::text;

use super::{MAX_KEPT_BYTES, Past, Start};
use crate::Monitor;
use crate::exec::{Executor, Launch, Log};
use crate::kernel::Kernel;
use crate::lower::{Arithmetic, Externs};
use crate::memory::{Buffer, Memory, Name};
use crate::module::Loaded;
use crate::observe::Observer;
use crate::schedule::serial;

/// A past launch, lowered for a trace.
pub(crate) struct Replay<'a> {
    pub(crate) past: &'a Past,
    pub(crate) start: &'a Start,
    pub(crate) kernel: Arc<Kernel>,
    arguments: Buffer,
    outline: Memory,
}

impl<'a> Replay<'a> {
    pub(crate) fn new(past: &'a Past, modules: &mut [Loaded]) -> Result<Self, String> {
        let start = past.start.as_ref().ok_or_else(|| {
            let (number, limit) = (past.number, text::size(MAX_KEPT_BYTES as u64));
            format!("launch {number} is too far back, as only {limit} of memory is kept; use a smaller input")
        })?;
        let kernel = modules[past.order.module]
            .kernel(past.order.function, Externs::Device, Arithmetic::Traced)
            .map_err(|error| error.to_string())?;
        let mut arguments = Buffer::new(Name::default(), start.arguments.len() as u32, false);
        arguments.write(0, &start.arguments);
        let outline = start.memory.outline();
        Ok(Self {
            past,
            start,
            kernel,
            arguments,
            outline,
        })
    }

    /// The launch, for naming its addresses. Its memory has no contents.
    pub(crate) fn outline(&self) -> Launch<'_> {
        self.on(&self.outline)
    }

    /// Runs it until it ends, is stopped as it was before, or the observer has seen enough.
    pub(crate) fn run<O: Observer>(&self, observer: O) -> O {
        let (memory, order) = (self.start.memory.restore(), self.past.order);
        let launch = self.on(&memory);
        let log = Log {
            heap: order.heap,
            ..Log::default()
        };
        let mut executor = Executor::new(&launch, observer, log, order.budget);
        _ = serial::run(&mut executor, order.room, &Monitor::default());
        executor.observer
    }

    fn on<'b>(&'b self, memory: &'b Memory) -> Launch<'b> {
        Launch {
            kernel: &self.kernel,
            card: self.start.card,
            shape: self.start.shape,
            arguments: &self.arguments,
            memory,
            textures: &self.start.textures,
            grid_barrier: self.start.grid_barrier,
            is_reordered: self.start.is_reordered,
        }
    }
}
