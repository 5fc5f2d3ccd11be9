//! Counts what warps do. The counts are kept by segment and by access, and become lines at the end.

mod lines;
mod loops;
mod profile;
pub(crate) mod traffic;

use std::collections::BTreeMap;

pub use lines::{LaunchProfile, LineCounters};
pub use profile::Counters;

use self::loops::Loop;
use super::{Access, Home, Lanes, Observer, Spread, Visit};
use crate::exec::Launch;
use crate::kernel::{End, Kernel, MemoryOp, Place, Purpose, SegmentId, Site, Unit};
use crate::registers::Mask;

/// One core's counts.
pub(crate) struct Tally<'a> {
    kernel: &'a Kernel,
    segments: Vec<SegmentTally>,
    accesses: Vec<Counters>,
}

#[derive(Clone, Default)]
struct SegmentTally {
    runs: u64,
    lanes: u64,
    splits: u64,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(kernel: &'a Kernel) -> Self {
        Self {
            kernel,
            segments: vec![SegmentTally::default(); kernel.segments.len()],
            accesses: vec![Counters::default(); kernel.accesses.len()],
        }
    }

    fn add_to(&self, lines: &mut BTreeMap<(&'a Place, Loop), Counters>) {
        let kernel = self.kernel;
        let segment_loops = loops::of_segments(kernel);
        let access_loops = loops::of_accesses(kernel, &segment_loops);
        let mut add = |place, around, counters| {
            *lines.entry((kernel.place(place), around)).or_default() += counters
        };
        let segments = kernel.segments.iter().zip(segment_loops);
        let ran = segments.zip(&self.segments).filter(|(_, it)| it.runs > 0);
        for ((segment, around), tally) in ran {
            let runs_if = |condition| if condition { tally.runs } else { 0 };
            for &(place, unit) in &segment.instructions {
                add(
                    place,
                    around,
                    Counters {
                        warp_instructions: tally.runs,
                        thread_instructions: tally.lanes,
                        special_function_instructions: runs_if(unit == Unit::SpecialFunction),
                        tensor_instructions: runs_if(unit == Unit::Tensor),
                        double_instructions: runs_if(unit == Unit::Double),
                        ..Counters::default()
                    },
                );
            }
            add(
                segment.place,
                around,
                Counters {
                    branches: runs_if(matches!(segment.end, End::Branch(_) | End::Switch(_))),
                    divergent_branches: tally.splits,
                    barriers: runs_if(matches!(segment.end, End::Barrier(_))),
                    ..Counters::default()
                },
            );
        }
        let accesses = kernel.accesses.iter().zip(access_loops);
        for ((access, around), &counters) in accesses.zip(&self.accesses) {
            add(access.place, around, counters);
        }
    }
}

/// Sums the cores' counts.
pub(crate) fn profile(launch: &Launch, tallies: &[Tally]) -> LaunchProfile {
    let mut lines = BTreeMap::new();
    tallies.iter().for_each(|tally| tally.add_to(&mut lines));
    lines.retain(|_, counters| *counters != Counters::default());
    LaunchProfile {
        kernel: launch.kernel.name.clone(),
        total: lines.values().copied().sum(),
        lines: lines
            .into_iter()
            .map(
                |((Place { line, caller, .. }, in_loop), counters)| LineCounters {
                    file: line.file.to_string(),
                    line: line.number,
                    caller: caller.as_ref().map(|it| (it.file.to_string(), it.number)),
                    in_loop,
                    counters,
                },
            )
            .collect(),
    }
}

impl Observer for Tally<'_> {
    type Block = ();

    #[inline]
    fn enter(&mut self, (): &mut (), segment: SegmentId, mask: Mask) {
        let tally = &mut self.segments[segment as usize];
        tally.runs += 1;
        tally.lanes += u64::from(mask.count_ones());
    }

    #[inline]
    fn branch(&mut self, (): &mut (), _: &Lanes, segment: SegmentId, split: bool) {
        self.segments[segment as usize].splits += u64::from(split);
    }

    #[inline(always)]
    fn visit(&mut self, visits: &[Visit]) {
        for visit in visits {
            self.enter(&mut (), visit.segment, visit.mask);
            self.segments[visit.segment as usize].splits += u64::from(visit.is_split);
        }
    }

    fn needs_only_one(&self, _: &MemoryOp, home: Home) -> bool {
        matches!(home, Home::Shared(_))
    }

    #[inline(always)]
    fn repeat_shared<'s>(&mut self, requests: impl Iterator<Item = (Site, &'s Spread)> + Clone) {
        for (site, spread) in requests {
            let counters = &mut self.accesses[site as usize];
            counters.shared_requests += 1;
            counters.bank_conflicts += u64::from(spread.conflicts.get().unwrap_or(0));
        }
    }

    #[inline]
    fn access(&mut self, (): &mut (), lanes: &Lanes, access: &Access) {
        let counters = &mut self.accesses[access.site as usize];
        let atomics = access
            .op
            .atomic()
            .filter(|_| access.op.purpose == Purpose::Plain)
            .map_or(0, |_| u64::from(lanes.mask.count_ones()));
        counters.atomics += atomics;
        match access.home {
            Home::Global(..) if atomics > 0 => counters.global_atomics += atomics,
            Home::Global(..) => {
                let (sectors, bytes) = traffic::sectors_and_bytes(access);
                let (requests, moved) = match access.op.writes() {
                    true => (
                        &mut counters.global_store_requests,
                        &mut counters.global_store_sectors,
                    ),
                    false => (
                        &mut counters.global_load_requests,
                        &mut counters.global_load_sectors,
                    ),
                };
                *requests += 1;
                *moved += u64::from(sectors);
                counters.global_bytes += u64::from(bytes);
            }
            Home::Shared(_) => {
                counters.shared_requests += 1;
                counters.bank_conflicts += u64::from(traffic::conflicts(access));
            }
            Home::Local(_) => counters.local_requests += 1,
            Home::ReadOnly(_) => {}
        }
    }
}
