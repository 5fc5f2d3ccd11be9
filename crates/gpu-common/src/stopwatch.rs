//! Times one run on the device, from a cold cache.

use std::cell::{Cell, OnceCell, RefCell};
use std::time::{Duration, Instant};

use cuda_runtime::Stream;
use serde::{Deserialize, Serialize};

use crate::backend::Backend;
use crate::launcher::MAX_HANDLES;
use crate::{Buffer, Device, Event, Module, Result, Shape, Source, Target};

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
/// Launch code's events are numbered from here.
pub(crate) const FIRST_FREE_EVENT: usize = 2;

/// The events before and after a run's launch number `lap`. They come after launch code's own.
fn lap_events(lap: usize) -> [Event; 2] {
    [0, 1].map(|side| Event(FIRST_FREE_EVENT + MAX_HANDLES + 2 * lap + side))
}

/// Keeps the card busy for about 100 microseconds, while the host queues the work to be timed.
const DELAY: &str = "__global__ void delay() {
    for (long long start = clock64(); clock64() - start < 200000;) {}
}";

#[derive(Default)]
pub(crate) struct Stopwatch {
    /// Written over to push everything else out of L2.
    filler: OnceCell<Buffer<u8>>,
    delay: OnceCell<Module>,
    /// Host time within the current run that does not count.
    excluded: Cell<Duration>,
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
    pub(crate) fn time(
        &self,
        device: &Device,
        clock: Clock,
        queue: impl FnOnce() -> Result<()>,
    ) -> Result<Duration> {
        let backend = &*device.backend;
        self.flush_l2(device)?;
        match clock {
            Clock::Host => {
                backend.synchronize()?;
                self.excluded.take();
                let start = Instant::now();
                queue()?;
                backend.synchronize()?;
                Ok(start.elapsed().saturating_sub(self.excluded.take()))
            }
            Clock::Events => {
                self.events.set(Events::Paused(Duration::ZERO));
                let ran = self.resume_events(device).and_then(|()| queue());
                let paused = ran.and_then(|()| self.pause_events(backend));
                self.events.take();
                paused
            }
        }
    }

    /// Pauses [`Clock::Events`] at the end of the work queued so far, and gives its reading.
    pub(crate) fn pause_events(&self, backend: &dyn Backend) -> Result<Duration> {
        match self.events.get() {
            Events::Unused => Ok(Duration::ZERO),
            Events::Paused(time) => Ok(time),
            Events::Running(before) => {
                backend.record(END, Stream::default())?;
                let time = before + backend.elapsed(START, END)?;
                self.events.set(Events::Paused(time));
                Ok(time)
            }
        }
    }

    /// Has [`Clock::Events`] count the work that is queued next, if it is paused.
    pub(crate) fn resume_events(&self, device: &Device) -> Result<()> {
        if let Events::Paused(time) = self.events.get() {
            self.delay(device)?;
            device.backend.record(START, Stream::default())?;
            self.events.set(Events::Running(time));
        }
        Ok(())
    }

    pub(crate) fn time_launches(
        &self,
        device: &Device,
        queue: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<(String, Duration)>> {
        self.laps.replace(Some(Vec::new()));
        let ran = self.time(device, Clock::Events, queue);
        let kernels = self.laps.take().unwrap_or_default();
        ran?;
        let timed = |(lap, kernel)| {
            let [start, end] = lap_events(lap);
            Ok((kernel, device.backend.elapsed(start, end)?))
        };
        kernels.into_iter().enumerate().map(timed).collect()
    }

    /// Makes a launch, between two events if each launch is being timed.
    pub(crate) fn lap(
        &self,
        backend: &dyn Backend,
        stream: Stream,
        kernel: impl FnOnce() -> String,
        launch: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let Some(laps) = &mut *self.laps.borrow_mut() else {
            return launch();
        };
        let [start, end] = lap_events(laps.len());
        laps.push(kernel());
        backend.record(start, stream)?;
        launch()?;
        backend.record(end, stream)
    }

    /// Stops the host clock for `action`. Work queued before it is finished first, on the clock.
    pub(crate) fn exclude<T>(
        &self,
        backend: &dyn Backend,
        action: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if !matches!(backend.target(), Target::Card(_)) {
            let was_running = backend.run_clock(false);
            let value = action();
            backend.run_clock(was_running);
            return value;
        }
        backend.synchronize()?;
        let (start, before) = (Instant::now(), self.excluded.get());
        let value = action()?;
        backend.synchronize()?;
        self.excluded.set(before + start.elapsed());
        Ok(value)
    }

    fn flush_l2(&self, device: &Device) -> Result<()> {
        let bytes = device.properties().l2_bytes as usize * 5 / 2;
        let filler = get_or_try(&self.filler, || device.buffer("the cache filler", bytes))?;
        device.backend.fill(**filler, 0, Stream::default())
    }

    fn delay(&self, device: &Device) -> Result<()> {
        // The module holds its device, which must not hold this stopwatch in turn.
        let plain = Device {
            stopwatch: Default::default(),
            ..device.clone()
        };
        let module = get_or_try(&self.delay, || {
            plain.load(&Source::from_text("delay.cu", DELAY))
        })?;
        module.launcher().launch("delay", Shape::new(1, 1), &[])
    }
}

fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
