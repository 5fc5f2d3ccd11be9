//! Streams, events, and the host's waiting for them.

use diagnostic::{Kind, text};

use crate::mistake::{Checked, Mistake};
use crate::order::{Cost, Stamp};
use crate::runtime::{Reply, Runtime, UserEvent, UserStream};
use crate::{Code, Command, Event};

/// The most streams, and the most events, that a graded function may make.
const MAX_HANDLES: usize = 1024;

/// `cudaStreamNonBlocking`, and `cudaEventDisableTiming`.
const NON_BLOCKING: u32 = 1;
const DISABLE_TIMING: u32 = 2;

impl<'a> Runtime<'a> {
    pub(crate) fn new_stream(&mut self, to: u64, flags: u32, priority: i32) -> Checked {
        self.check_count(self.stream_handles.count(), "streams")?;
        let stream = self.streams.add(flags & NON_BLOCKING == 0);
        let handle = self.stream_handles.add(UserStream {
            stream,
            flags,
            priority: priority.clamp(-5, 0),
        });
        self.give(to, handle)
    }

    pub(crate) fn stream_info(&mut self, handle: u64, flags_to: u64, priority_to: u64) -> Checked {
        self.stream(handle)?;
        let made = self.stream_handles.get(handle);
        let (flags, priority) = made.map_or((0, 0), |it| (it.flags, it.priority));
        self.give(flags_to, flags)?;
        self.give(priority_to, priority)
    }

    pub(crate) fn new_event(&mut self, to: u64, flags: u32) -> Checked {
        let count = self.event_handles.count();
        self.check_count(count, "events")?;
        let keeps_time = flags & DISABLE_TIMING == 0;
        let handle = self.event_handles.add(UserEvent {
            event: Event(count),
            keeps_time,
            recorded: None,
        });
        self.give(to, handle)
    }

    fn check_count(&self, count: usize, what: &str) -> Checked {
        if count < MAX_HANDLES || self.is_program() {
            return Ok(());
        }
        let message = format!(
            "a run may make {} {what} at most; reuse them",
            text::count(MAX_HANDLES as u64)
        );
        Err(Mistake::of_kind(Kind::Launch, message).into())
    }

    pub(crate) fn record(&mut self, handle: u64, stream: u64) -> Checked {
        let &mut UserEvent {
            event, keeps_time, ..
        } = self.event_handles.get(handle)?;
        let stream = self.stream(stream)?;
        let stamp = self.stamp(stream, self.work("an event", Vec::new()), Cost::Nothing);
        self.event_handles.get(handle)?.recorded = Some(stamp);
        self.is_timing |= keeps_time;
        self.push(Command::Record(event, stream));
        Ok(())
    }

    /// As in CUDA, an event that was never recorded holds nothing up.
    pub(crate) fn stream_waits(&mut self, stream: u64, event: u64) -> Checked {
        let stream = self.stream(stream)?;
        if let &mut UserEvent {
            event,
            recorded: Some(ref stamp),
            ..
        } = self.event_handles.get(event)?
        {
            self.streams.hold(stream, &stamp.clock);
            self.push(Command::Wait(event, stream));
        }
        Ok(())
    }

    // The device has caught up with all streams when these return, but the host is credited only
    // with what it asked to wait for.

    pub(crate) fn wait_for_stream(&mut self, stream: u64) -> Checked<Reply<'a>> {
        let stream = self.stream(stream)?;
        self.wait_for(self.streams.ahead_of(stream));
        Ok(Reply::when_idle(|_| Ok(())))
    }

    pub(crate) fn wait_for_event(&mut self, event: u64) -> Checked<Reply<'a>> {
        let recorded = self.event_handles.get(event)?.recorded.clone();
        self.wait_for(recorded.map(|stamp| stamp.clock).unwrap_or_default());
        Ok(Reply::when_idle(|_| Ok(())))
    }

    pub(crate) fn wait_for_device(&mut self) -> Reply<'a> {
        self.wait_for_everything();
        Reply::when_idle(|_| Ok(()))
    }

    pub(crate) fn elapsed(&mut self, to: u64, start: u64, end: u64) -> Checked<Reply<'a>> {
        let (start, end) = (self.timed_event(start)?, self.timed_event(end)?);
        self.has_told_time = true;
        Ok(Reply::when_idle(move |run| {
            let ms = match &run.review.timeline {
                Some(timeline) => timeline.ms_between(&start.1, &end.1) as f32,
                None => run.device.elapsed(start.0, end.0)?.as_secs_f32() * 1e3,
            };
            run.give(to, ms)
        }))
    }

    fn timed_event(&mut self, handle: u64) -> Checked<(Event, Stamp)> {
        let is_program = self.is_program();
        let (fault, advice) = match self.event_handles.get(handle)? {
            UserEvent { recorded: None, .. } => (
                "was never recorded",
                "pass both events to cudaEventRecord first",
            ),
            UserEvent {
                keeps_time: false, ..
            } if is_program => ("keeps no time", "make it without cudaEventDisableTiming"),
            UserEvent {
                event,
                recorded: Some(stamp),
                ..
            } => return Ok((*event, stamp.clone())),
        };
        let mistake = Mistake::new(format!(
            "cudaEventElapsedTime is given an event that {fault}"
        ));
        Err(mistake
            .giving(Code::InvalidResourceHandle)
            .advise(advice)
            .into())
    }
}
