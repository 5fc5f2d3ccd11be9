//! Counts what warps do. The counts are kept by segment and by access, and become lines at the end.

mod profile;
pub(crate) mod traffic;

use std::collections::BTreeMap;

pub use profile::{Counters, LaunchProfile, LineCounters};

use super::{Access, Home, Lanes, Observer, Pattern};
use crate::exec::Launch;
use crate::kernel::{End, Kernel, Line, Purpose, SegmentId, Unit};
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

    fn add_to(&self, lines: &mut BTreeMap<&'a Line, Counters>) {
        let mut add =
            |place, counters| *lines.entry(&self.kernel.place(place).line).or_default() += counters;
        let ran = self
            .kernel
            .segments
            .iter()
            .zip(&self.segments)
            .filter(|(_, tally)| tally.runs > 0);
        for (segment, tally) in ran {
            let runs_if = |condition| if condition { tally.runs } else { 0 };
            for &(place, unit) in &segment.instructions {
                add(
                    place,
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
                Counters {
                    branches: runs_if(matches!(segment.end, End::Branch(_) | End::Switch(_))),
                    divergent_branches: tally.splits,
                    barriers: runs_if(matches!(segment.end, End::Barrier(_))),
                    ..Counters::default()
                },
            );
        }
        for (access, &counters) in self.kernel.accesses.iter().zip(&self.accesses) {
            add(access.place, counters);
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
            .map(|(line, counters)| LineCounters {
                file: line.file.to_string(),
                line: line.number,
                counters,
            })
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

    fn branch(&mut self, (): &mut (), _: Lanes, segment: SegmentId, split: bool) {
        self.segments[segment as usize].splits += u64::from(split);
    }

    fn access(&mut self, (): &mut (), lanes: Lanes, access: &Access) {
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
                let (sectors, bytes) = traffic::sectors_and_bytes(access, lanes.mask);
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
                if access.pattern == Pattern::Scattered {
                    let conflicts =
                        traffic::bank_conflicts(access.offsets, lanes.mask, access.op.size);
                    counters.bank_conflicts += u64::from(conflicts);
                }
            }
            Home::Local(_) => counters.local_requests += 1,
            Home::ReadOnly(_) => {}
        }
    }
}
