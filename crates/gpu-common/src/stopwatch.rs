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

const DELAY: &str = "extern \"C\" __global__ void delay(int cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}";
/// Keeps the card busy for about 100 microseconds, while the host queues the work to be timed.
const QUEUING_CYCLES: i32 = 200_000;
/// A pause this long may have put our thread to sleep, or driven the driver out of the CPU's caches.
const COOLING: Duration = Duration::from_micros(30);

pub(crate) struct Stopwatch {
    backend: Rc<dyn Backend>,
    compiler: CompilerChoice,
    /// Written over to push everything else out of L2.
    filler: OnceCell<Buffer<u8>>,
    delay: OnceCell<Box<dyn Code>>,
    /// Host time within the current run that does not count.
    excluded: Cell<Duration>,
    /// When the host's clock last went on after a [wait](Self::wait), if nothing has been queued since.
    idle_since: Cell<Option<Instant>>,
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
            idle_since: Cell::default(),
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
                self.idle_since.take();
                let start = Instant::now();
                queue()?;
                self.backend.synchronize()?;
                // Tidying up after a host function is our work, and not the run's.
                let end = self.idle_since.take().unwrap_or_else(Instant::now);
                Ok((end - start).saturating_sub(self.excluded.take()))
            }
            Clock::Events => {
                self.events.set(Events::Paused(Duration::ZERO));
                let ran = self.resume().and_then(|()| queue());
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

    /// Has either clock count the work that is queued next.
    pub(crate) fn resume(&self) -> Result<()> {
        self.idle_since.take();
        if let Events::Paused(time) = self.events.get() {
            self.delay(QUEUING_CYCLES)?;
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

    /// Waits for all work, and then does a host function's `action` with both clocks stopped. Any
    /// work after that must come after [`Self::resume`].
    pub(crate) fn wait(&self, action: impl FnOnce() -> Result<()>) -> Result<()> {
        self.pause_events()?;
        self.backend.synchronize()?;
        self.exclude(|| {
            let start = Instant::now();
            action()?;
            // A real program's next launch would not be slowed by our talk with its process.
            if matches!(self.backend.target(), Target::Card(_)) && start.elapsed() > COOLING {
                self.delay(0)?;
            }
            Ok(())
        })?;
        self.idle_since.set(Some(Instant::now()));
        Ok(())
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

    fn delay(&self, cycles: i32) -> Result<()> {
        let code = get_or_try(&self.delay, || {
            let source = Source::from_text("delay.cu", DELAY);
            let compiled = compile(self.compiler, &source, self.backend.target())?;
            self.backend
                .load(&source, &Arc::new(compiled.program()?), &compiled.cubin)
        })?;
        code.launch(
            "delay",
            &Shape::new(1, 1),
            &[&cycles],
            Stream::default(),
            false,
        )
    }
}

fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
