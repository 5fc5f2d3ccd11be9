//! Goes through what host code has asked for, once the device has done it, and finds the races.
//!
//! Only then is it known what memory a kernel uses.

use std::collections::VecDeque;

use diagnostic::Kind;
use simt::Touched;

use super::clock::{Clock, Stamp};
use super::history::{Conflict, History, Mode, Use, Work};
use super::streams::Streams;
use super::timeline::{Cost, Timeline};
use crate::arrays::Arrays;
use crate::mistake::Mistake;
use crate::{Effects, Site};

/// One thing that host code did.
pub(crate) enum Entry {
    Queued(Stamp, Work, Cost),
    /// Its work and its cost come with its [`Effects`]. Each pair is the address of a device array
    /// that stands in for host memory, and the address of that memory.
    Launched(Stamp, Work, Vec<(u64, u64)>),
    Waited(Clock),
    Touched(Work),
}

#[derive(Default)]
pub(crate) struct Review {
    pub(crate) entries: Vec<Entry>,
    /// One for each launch among the entries that has run.
    pub(crate) effects: VecDeque<Effects>,
    pub(crate) history: History,
    pub(crate) timeline: Option<Timeline>,
}

impl Review {
    /// Takes in the entries so far, and gives their races.
    pub(crate) fn catch_up(
        &mut self,
        streams: &Streams,
        arrays: &mut Arrays,
    ) -> Vec<(Site, Mistake)> {
        let mut races = Vec::new();
        for entry in std::mem::take(&mut self.entries) {
            let (stamp, work, cost) = match entry {
                Entry::Queued(stamp, work, cost) => (Some(stamp), work, cost),
                Entry::Launched(stamp, mut work, stand_ins) => {
                    let Effects { touched, ms, .. } = self.effects.pop_front().unwrap_or_default();
                    touched
                        .into_iter()
                        .for_each(|it| add_uses(&mut work, it, &stand_ins, arrays));
                    (Some(stamp), work, Cost::Kernel { ms })
                }
                Entry::Touched(work) => (None, work, Cost::Nothing),
                Entry::Waited(clock) => {
                    self.history.forget(&clock);
                    self.timeline.iter_mut().for_each(|it| it.wait(&clock));
                    continue;
                }
            };
            if let Some(conflict) = self
                .history
                .conflict(stamp.as_ref().map(|it| &it.clock), &work)
            {
                races.push((
                    work.site.clone(),
                    explain(&conflict, &work, stamp.as_ref(), streams, arrays),
                ));
            }
            let Some(stamp) = stamp else { continue };
            self.timeline.iter_mut().for_each(|it| it.run(&stamp, cost));
            if !work.uses.is_empty() {
                self.history.add(stamp.stream, stamp.tick, work);
            }
        }
        races
    }
}

fn add_uses(work: &mut Work, touched: Touched, stand_ins: &[(u64, u64)], arrays: &mut Arrays) {
    let stand_in = stand_ins
        .iter()
        .find(|(device, _)| *device == touched.buffer);
    let start = stand_in.map_or(touched.buffer, |(_, host)| *host);
    let is_shared = stand_in.is_some() || arrays.find(start).is_some_and(|it| it.side.is_shared());
    work.signals |= touched.is_signalled;
    work.signals_host |= touched.is_signalled && is_shared;
    let write = if touched.is_changed {
        Mode::Write
    } else {
        Mode::Rewrite
    };
    for (mode, ranges) in [
        (write, touched.written),
        (Mode::Atomic, touched.updated),
        (Mode::Read, touched.read),
    ] {
        let ranges = ranges
            .into_iter()
            .map(|it| start + u64::from(it.start)..start + u64::from(it.end));
        let ranges: Vec<_> = ranges.collect();
        work.uses
            .extend((!ranges.is_empty()).then_some(Use { mode, ranges }));
    }
}

fn explain(
    conflict: &Conflict,
    work: &Work,
    stamp: Option<&Stamp>,
    streams: &Streams,
    arrays: &mut Arrays,
) -> Mistake {
    let array = arrays
        .find(conflict.address)
        .map(|array| format!("`{}`", array.label));
    let array = array.unwrap_or_else(|| "registered memory".to_owned());
    let (noun, earlier) = (&work.noun, &conflict.earlier.noun);
    let verb = if conflict.mode == Mode::Read {
        "reads"
    } else {
        "writes"
    };
    let doing = if conflict.earlier_mode == Mode::Read {
        "reading"
    } else {
        "writing"
    };
    let mut message = format!("{noun} {verb} {array} while {earlier} may still be {doing} it");
    let advice = match stamp {
        None => {
            "that call returns before its work is done; wait for it first, with cudaStreamSynchronize on its stream or cudaDeviceSynchronize"
        }
        Some(stamp) => {
            message += " on another stream";
            let ends = [stamp.stream, conflict.earlier_stream];
            if ends.iter().any(|it| it.0 == 0) && !ends.iter().all(|&it| streams.is_blocking(it)) {
                "a stream made with cudaStreamNonBlocking is not ordered with the default stream; put both on one stream, or wait in between"
            } else {
                "put both on one stream, or order them with cudaEventRecord and cudaStreamWaitEvent"
            }
        }
    };
    let race = Mistake::of_kind(Kind::Race, message)
        .related(
            Some(&conflict.earlier.site),
            "queued here, and not waited for",
        )
        .advise(advice);
    if conflict.is_harmless() {
        race.into_warning()
    } else {
        race
    }
}
