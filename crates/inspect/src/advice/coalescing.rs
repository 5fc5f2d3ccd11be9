//! The fault of moving more sectors of global memory than a kernel needs.

use gpu_common::Counters;
use gpu_common::model::Count::{self, *};
use gpu_common::model::Demand;

use super::change::Change;
use super::evidence::Evidence;
use super::rule::Fault;
use crate::figures::ratio;

const SECTOR_BYTES: u64 = 32;
/// A line's sectors, which is what a warp moves when its lanes take neighbouring words.
const COALESCED_SECTORS: u64 = 4;

/// What is counted of loads, or of stores.
#[derive(Clone, Copy)]
struct Side {
    requests: fn(&Counters) -> u64,
    sectors: fn(&Counters) -> u64,
    /// Lines and sectors: as blocks ask them of L2, and then each counted once.
    traffic: [(Count, Count); 2],
    revisits: Count,
}

const LOADS: Side = Side {
    requests: |it| it.global_load_requests,
    sectors: |it| it.global_load_sectors,
    traffic: [(L2ReadLines, L2ReadSectors), (ReadLines, ReadSectors)],
    revisits: Rereads,
};
const STORES: Side = Side {
    requests: |it| it.global_store_requests,
    sectors: |it| it.global_store_sectors,
    traffic: [
        (L2WriteLines, L2WriteSectors),
        (WrittenLines, WrittenSectors),
    ],
    revisits: Rewrites,
};

pub(super) fn coalescing(kernel: &Evidence<'_>) -> Option<Fault> {
    let [loads, stores] = [LOADS, STORES].map(|side| Some((side, side.needed_share(kernel)?)));
    let wasted =
        |line: &Counters| [loads, stores].map(|it| it.map_or(0, |(side, _)| side.wasted(line)));
    let (places, line) = kernel.worst(|it| wasted(it).iter().sum())?;
    let (what, sectors) = match wasted(&line) {
        [_, 0] => ("this load uses", LOADS.sectors_each(&line)),
        [0, _] => ("this store uses", STORES.sectors_each(&line)),
        _ => (
            "these loads and stores use",
            ratio(line.sectors(), line.global_requests()),
        ),
    };
    let used = ratio(line.global_bytes, line.global_requests()) / sectors;
    let change = Change::of(kernel).edit(move |launch| {
        for (side, share) in [loads, stores].into_iter().flatten() {
            side.pack(launch, share);
        }
    });
    Some(Fault {
        kind: "coalescing",
        message: format!(
            "In `{}`, {what} {used:.0} of every 32 bytes moved.",
            kernel.name
        ),
        remedy: "Memory moves in pieces of 32 bytes, called sectors. Where the order is yours to choose, have neighbouring threads touch neighbouring elements, and do any reordering in shared memory.",
        places,
        change,
    })
}

impl Side {
    fn sectors_each(&self, line: &Counters) -> f64 {
        ratio((self.sectors)(line), (self.requests)(line))
    }

    /// The sectors beyond those that a line needs, if it moves about twice as many or more. A request
    /// may have those of one word a lane, so a warp that reads a single word wastes nothing. Bytes
    /// are counted for loads and stores together, so each request is taken to want as many.
    fn wasted(&self, line: &Counters) -> u64 {
        let bytes_each = line.global_bytes / line.global_requests().max(1);
        let needed = (self.requests)(line) * COALESCED_SECTORS.max(bytes_each / SECTOR_BYTES);
        let moved = (self.sectors)(line);
        if ratio(moved, needed) > 1.8 {
            moved - needed
        } else {
            0
        }
    }

    /// The share of the sectors that go to or from L2 that is needed, unless that is nearly all. It
    /// is all where the next load takes the rest of a sector, as in an array of structures: L1 has it.
    fn needed_share(&self, kernel: &Evidence<'_>) -> Option<f64> {
        let lines = kernel.counted.lines.iter();
        let wasted: u64 = lines.map(|it| self.wasted(&it.counters)).sum();
        let needed = kernel.at_full_size((self.sectors)(kernel.total) - wasted);
        Some(needed / kernel.sum(self.traffic[0].1)).filter(|&share| share < 0.9)
    }

    /// Leaves this share of the sectors that go to or from L2, and has them fill their lines.
    fn pack(&self, launch: &mut Demand, left: f64) {
        let most = left * launch[self.traffic[0].1];
        for (lines, sectors) in self.traffic {
            launch[sectors] = launch[sectors].min(most);
            launch[lines] = launch[sectors] / COALESCED_SECTORS as f64;
        }
        launch[self.revisits] = launch[self.traffic[0].0] - launch[self.traffic[1].0];
    }
}
