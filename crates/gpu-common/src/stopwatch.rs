//! Times one run on the device, from a cold cache.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cuda_runtime::Stream;
use serde::{Deserialize, Serialize};

use crate::backend::{Backend, Code};
use crate::{Buffer, CompilerChoice, Event, Result, Shape, Source, Target, compile};

/// Which clock times a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Clock {
    /// The host's, up to a device-wide synchronise. It counts all that a caller would wait for.
    Host,
    /// The card's, between two events. It leaves out the host's cost of launching, and stands
    /// still from when a host function waits for the card until it gives the card more to do.
    Events,
}

const START: Event = Event(0);
const END: Event = Event(1);
/// The most streams, and the most events, that one run may make.
pub(crate) const MAX_HANDLES: usize = 1024;

/// Launch code's events are numbered from here.
pub(crate) const FIRST_FREE_EVENT: usize = 2;

/// The events before and after a run's launch number `lap`. They come after launch code's own.
fn lap_events(lap: usize) -> [Event; 2] {
    [0, 1].map(|side| Event(FIRST_FREE_EVENT + MAX_HANDLES + 2 * lap + side))
}

/// Keeps the card busy for about 100 microseconds, while the host queues the work to be timed.
const DELAY: &str = "extern \"C\" __global__ void delay() {
    for (long long start = clock64(); clock64() - start < 200000;) {}
}";

pub(crate) struct Stopwatch {
    backend: Rc<dyn Backend>,
    compiler: CompilerChoice,
    /// Written over to push everything else out of L2.
    filler: OnceCell<Buffer<u8>>,
    delay: OnceCell<Box<dyn Code>>,
    /// Host time within the current run that does not count.
    excluded: Cell<Duration>,
    /// Work of the host's that counts, though the clock did not see it.
    added: Cell<Duration>,
    events: Cell<Events>,
    /// The kernels launched so far, while each launch is being timed.
    laps: RefCell<Option<Vec<String>>>,
}

/// The state of [`Clock::Events`], with the time of the run's stretches that have ended.
#[derive(Clone, Copy, Default)]
enum Events {
    #[default]
    Unused,
    Running(Duration),
    Paused(Duration),
}

impl Stopwatch {
    pub(crate) fn new(backend: Rc<dyn Backend>, compiler: CompilerChoice) -> Self {
        Self {
            backend,
            compiler,
            filler: OnceCell::new(),
            delay: OnceCell::new(),
            excluded: Cell::default(),
            added: Cell::default(),
            events: Cell::default(),
            laps: RefCell::default(),
        }
    }

    pub(crate) fn time(
        &self,
        clock: Clock,
        queue: impl FnOnce() -> Result<()>,
    ) -> Result<Duration> {
        self.flush_l2()?;
        self.added.take();
        let seen = match clock {
            Clock::Host => {
                self.backend.synchronize()?;
                self.excluded.take();
                let start = Instant::now();
                queue()?;
                self.backend.synchronize()?;
                Ok(start.elapsed().saturating_sub(self.excluded.take()))
            }
            Clock::Events => {
                self.events.set(Events::Paused(Duration::ZERO));
                let ran = self.resume_events().and_then(|()| queue());
                let paused = ran.and_then(|()| self.pause_events());
                self.events.take();
                paused
            }
        };
        Ok(seen? + self.added.take())
    }

    /// Lengthens the run that is being timed.
    pub(crate) fn add(&self, time: Duration) {
        self.added.set(self.added.get() + time);
    }

    /// Pauses [`Clock::Events`] at the end of the work queued so far, and gives its reading.
    pub(crate) fn pause_events(&self) -> Result<Duration> {
        match self.events.get() {
            Events::Unused => Ok(Duration::ZERO),
            Events::Paused(time) => Ok(time),
            Events::Running(before) => {
                self.backend.record(END, Stream::default())?;
                let time = before + self.backend.elapsed(START, END)?;
                self.events.set(Events::Paused(time));
                Ok(time)
            }
        }
    }

    /// Has [`Clock::Events`] count the work that is queued next, if it is paused.
    pub(crate) fn resume_events(&self) -> Result<()> {
        if let Events::Paused(time) = self.events.get() {
            self.delay()?;
            self.backend.record(START, Stream::default())?;
            self.events.set(Events::Running(time));
        }
        Ok(())
    }

    pub(crate) fn time_launches(
        &self,
        queue: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<(String, Duration)>> {
        self.laps.replace(Some(Vec::new()));
        let ran = self.time(Clock::Events, queue);
        let kernels = self.laps.take().unwrap_or_default();
        ran?;
        let timed = |(lap, kernel)| {
            let [start, end] = lap_events(lap);
            Ok((kernel, self.backend.elapsed(start, end)?))
        };
        kernels.into_iter().enumerate().map(timed).collect()
    }

    /// Makes a launch, between two events if each launch is being timed.
    pub(crate) fn lap(
        &self,
        stream: Stream,
        kernel: impl FnOnce() -> String,
        launch: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let Some(laps) = &mut *self.laps.borrow_mut() else {
            return launch();
        };
        let [start, end] = lap_events(laps.len());
        laps.push(kernel());
        self.backend.record(start, stream)?;
        launch()?;
        self.backend.record(end, stream)
    }

    /// Stops the host clock for `action`. Work queued before it is finished first, on the clock.
    pub(crate) fn exclude<T>(&self, action: impl FnOnce() -> Result<T>) -> Result<T> {
        if !matches!(self.backend.target(), Target::Card(_)) {
            let was_running = self.backend.run_clock(false);
            let value = action();
            self.backend.run_clock(was_running);
            return value;
        }
        self.backend.synchronize()?;
        let (start, before) = (Instant::now(), self.excluded.get());
        let value = action()?;
        self.backend.synchronize()?;
        self.excluded.set(before + start.elapsed());
        Ok(value)
    }

    fn flush_l2(&self) -> Result<()> {
        let bytes = self.backend.properties().l2_bytes as usize * 5 / 2;
        let filler = get_or_try(&self.filler, || {
            Buffer::new(&self.backend, "the cache filler", bytes)
        })?;
        self.backend.fill(**filler, 0, Stream::default())
    }

    fn delay(&self) -> Result<()> {
        let code = get_or_try(&self.delay, || {
            let source = Source::from_text("delay.cu", DELAY);
            let compiled = compile(self.compiler, &source, self.backend.target())?;
            self.backend
                .load(&source, &Arc::new(compiled.program()?), &compiled.cubin)
        })?;
        code.launch("delay", &Shape::new(1, 1), &[], Stream::default(), false)
    }
}

fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
