//! When each piece of work would end on a card, by the time model. Events read their times here.
//!
//! Kernels take turns, and so do the copies in each direction, but the three overlap one another.

use simt::model::{CardProfile, Demand, RunEstimate};

use super::{Clock, Stamp};
use crate::Stream;

/// How much faster the bus is from pinned memory than from pageable, which a profile measures. An
/// H100 uploads 46 GB/s from the one and 18 from the other.
const PINNED_SPEED_UP: f64 = 2.6;

/// What a piece of work asks of a card.
#[derive(Clone, Copy)]
pub(crate) enum Cost {
    Nothing,
    Kernel {
        ms: f64,
    },
    Fill {
        bytes: u64,
    },
    Copy {
        bytes: u64,
    },
    Transfer {
        bytes: u64,
        is_upload: bool,
        is_pinned: bool,
    },
}

pub(crate) struct Timeline {
    profile: CardProfile,
    /// All times are in nanoseconds from the start.
    host: f64,
    /// When the SMs, the upward bus and the downward bus are next free.
    engines: [f64; 3],
    /// By stream and then by tick.
    ends: Vec<Vec<f64>>,
}

impl Timeline {
    pub(crate) fn new(profile: CardProfile) -> Self {
        Self {
            profile,
            host: 0.0,
            engines: [0.0; 3],
            ends: Vec::new(),
        }
    }

    /// Adds time that the host spent on its own work.
    pub(crate) fn pass(&mut self, ns: f64) {
        self.host += ns;
    }

    pub(crate) fn run(&mut self, stamp: &Stamp, cost: Cost) {
        self.host += self.profile.launch.host_ns;
        let mut end = self.host.max(self.end_of(&stamp.clock));
        if let Some((engine, ns)) = self.engine_and_time(cost) {
            end = end.max(self.engines[engine]) + ns;
            self.engines[engine] = end;
        }
        if self.ends.len() <= stamp.stream.0 {
            self.ends.resize(stamp.stream.0 + 1, Vec::new());
        }
        self.ends[stamp.stream.0].push(end);
    }

    /// Has the host wait for `clock`.
    pub(crate) fn wait(&mut self, clock: &Clock) {
        self.host = self.host.max(self.end_of(clock));
    }

    pub(crate) fn ms_between(&self, start: &Stamp, end: &Stamp) -> f64 {
        (self.end(end.stream, end.tick) - self.end(start.stream, start.tick)) / 1e6
    }

    fn end_of(&self, clock: &Clock) -> f64 {
        let ends = clock.ticks().map(|(stream, tick)| self.end(stream, tick));
        ends.fold(0.0, f64::max)
    }

    /// Of a piece that has not been run, the end of the one before it.
    fn end(&self, stream: Stream, tick: u64) -> f64 {
        let ends = self.ends.get(stream.0).map_or(&[][..], Vec::as_slice);
        ends.get(tick as usize - 1)
            .or(ends.last())
            .copied()
            .unwrap_or(0.0)
    }

    fn engine_and_time(&self, cost: Cost) -> Option<(usize, f64)> {
        let on_sms = |demand| RunEstimate::new(&self.profile, vec![demand]).launches[0].ms * 1e6;
        Some(match cost {
            Cost::Nothing => return None,
            Cost::Kernel { ms } => (0, ms * 1e6),
            Cost::Fill { bytes } => (0, on_sms(Demand::fill(bytes))),
            Cost::Copy { bytes } => (0, on_sms(Demand::copy(bytes))),
            Cost::Transfer {
                bytes,
                is_upload,
                is_pinned,
            } => {
                let costs = &self.profile.launch;
                let speed_up = if is_pinned { PINNED_SPEED_UP } else { 1.0 };
                let ns = costs.gap_ns + bytes as f64 * costs.bus_byte_ns / speed_up;
                (if is_upload { 1 } else { 2 }, ns)
            }
        })
    }
}
