//! The streams and events that a host function has made, by the handles that it knows them by.

use crate::mistake::{Checked, Mistake};
use crate::{Event, Stream};

/// CUDA's names for default streams are 0, 1 and 2.
const DEFAULT_STREAMS: u64 = 3;

/// Far apart, so that an uninitialised handle is unlikely to be a valid one.
const FIRST_STREAM: u64 = 0x5700_0000;
const FIRST_EVENT: u64 = 0xe700_0000;

#[derive(Default)]
pub(crate) struct Handles {
    /// `None` once destroyed.
    streams: Vec<Option<Stream>>,
    /// Each with whether it has been recorded.
    events: Vec<Option<(Event, bool)>>,
}

impl Handles {
    pub(crate) fn add_stream(&mut self, stream: Stream) -> u64 {
        self.streams.push(Some(stream));
        FIRST_STREAM + self.streams.len() as u64 - 1
    }

    pub(crate) fn add_event(&mut self, event: Event) -> u64 {
        self.events.push(Some((event, false)));
        FIRST_EVENT + self.events.len() as u64 - 1
    }

    pub(crate) fn stream(&mut self, handle: u64) -> Checked<Stream> {
        if handle < DEFAULT_STREAMS {
            return Ok(Stream::default());
        }
        Ok(self.stream_slot(handle)?.unwrap_or_default())
    }

    /// The event, which from now on counts as recorded.
    pub(crate) fn record(&mut self, handle: u64) -> Checked<Option<Event>> {
        let slot = self.event_slot(handle)?;
        *slot = slot.map(|(event, _)| (event, true));
        self.recorded(handle)
    }

    /// The event, unless it has never been recorded.
    pub(crate) fn recorded(&mut self, handle: u64) -> Checked<Option<Event>> {
        let slot = *self.event_slot(handle)?;
        Ok(slot.and_then(|(event, is_recorded)| is_recorded.then_some(event)))
    }

    pub(crate) fn destroy_stream(&mut self, handle: u64) -> Checked {
        self.stream_slot(handle).map(|slot| *slot = None)
    }

    pub(crate) fn destroy_event(&mut self, handle: u64) -> Checked {
        self.event_slot(handle).map(|slot| *slot = None)
    }

    fn stream_slot(&mut self, handle: u64) -> Checked<&mut Option<Stream>> {
        live(
            &mut self.streams,
            handle.wrapping_sub(FIRST_STREAM),
            "stream",
            "cudaStreamCreate",
        )
    }

    fn event_slot(&mut self, handle: u64) -> Checked<&mut Option<(Event, bool)>> {
        live(
            &mut self.events,
            handle.wrapping_sub(FIRST_EVENT),
            "event",
            "cudaEventCreate",
        )
    }
}

fn live<'a, T>(
    slots: &'a mut [Option<T>],
    index: u64,
    noun: &str,
    create: &str,
) -> Checked<&'a mut Option<T>> {
    match slots.get_mut(index as usize) {
        Some(None) => Err(Mistake::new(format!("this {noun} has been destroyed")).into()),
        Some(slot) => Ok(slot),
        None => Err(Mistake::new(format!("this {noun} did not come from {create}")).into()),
    }
}
