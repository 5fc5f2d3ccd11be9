//! How long a card takes over what is asked of it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::demand::{Count, LINE_BYTES, Work};
use super::{CardProfile, Demand};

/// The parts of a card work at once, but never in perfect step. So their times are joined as the
/// sides of a box are in its diagonal, with this power in place of 2: the largest counts in full,
/// one that equals it adds a third, and one of half its size a fifteenth.
const OVERLAP: f64 = 2.5;

/// The estimate for one launch, fill or copy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchEstimate {
    /// What it asked of the card.
    pub demand: Demand,
    /// The card's time for it.
    pub ms: f64,
    /// The time that each thing that can limit it would take alone.
    pub terms: Terms,
}

/// Something that can limit a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Term {
    /// Issuing instructions, or the busiest arithmetic pipe.
    Issue,
    /// Moving sectors to and from device memory.
    Dram,
    /// Moving sectors between L2 and the SMs.
    L2,
    /// The unit that shared memory, L1 and shuffles go through; or barriers, if they take longer.
    Shared,
    /// Atomics in device memory.
    Atomics,
    /// Warps waiting for results and for each other, with as many blocks at once as fit.
    Latency,
    /// The slowest block, which the launch cannot end before.
    LongestBlock,
    /// Starting the launch and its blocks; for a transfer, the bus.
    Launch,
}

/// A time in milliseconds for each [`Term`]. They overlap, so they add up to more than the whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms([f64; Term::ALL.len()]);

impl Term {
    /// Every term.
    const ALL: [Self; 8] = [
        Self::Issue,
        Self::Dram,
        Self::L2,
        Self::Shared,
        Self::Atomics,
        Self::Latency,
        Self::LongestBlock,
        Self::Launch,
    ];

    /// What the time goes on when this is the largest, in words for a newcomer.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Issue => "running instructions, of which the card can start only so many at once",
            Self::Dram => "moving data to and from the card's main memory",
            Self::L2 => "moving data to and from the cache that all blocks share",
            Self::Shared => {
                "the unit that serves shared memory, cached loads and shuffles, or on barriers"
            }
            Self::Atomics => "atomics in global memory, which take turns",
            Self::Latency => {
                "waiting for loads, results and barriers, with too little else to run meanwhile"
            }
            Self::LongestBlock => "waiting for the slowest block",
            Self::Launch => "starting the launch and its blocks",
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Issue => "issue",
            Self::Dram => "DRAM",
            Self::L2 => "L2",
            Self::Shared => "shared",
            Self::Atomics => "atomics",
            Self::Latency => "latency",
            Self::LongestBlock => "longest block",
            Self::Launch => "launch",
        })
    }
}

impl Terms {
    /// One term's time.
    pub fn ms(&self, term: Term) -> f64 {
        self.0[term as usize]
    }

    /// Every term with its time, the largest first.
    pub fn ranked(&self) -> [(Term, f64); Term::ALL.len()] {
        let mut ranked = Term::ALL.map(|term| (term, self.ms(term)));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    pub(super) fn add(&mut self, other: &Self, times: f64) {
        self.0
            .iter_mut()
            .zip(other.0)
            .for_each(|(sum, ms)| *sum += times * ms);
    }
}

impl LaunchEstimate {
    /// Estimates one launch. `before` is the one that last had the cache, if any has.
    pub(super) fn new(card: &CardProfile, demand: Demand, before: Option<&Demand>) -> Self {
        let work = &demand.work;
        let all_sms = f64::from(card.multiprocessors);
        let per_sm = f64::from(card.card().sm.occupancy(demand.block()).blocks().max(1));
        let resident = (per_sm * all_sms).min(demand.blocks()).max(1.0);
        let busy_sms = all_sms.min(resident);
        let misses = Misses::of(card, &demand, before, resident);
        let mixed = |warm, cold| work[warm] + misses.first_touch * (work[cold] - work[warm]);

        let pipes = [
            Count::IssueNs,
            Count::LogicNs,
            Count::SpecialNs,
            Count::DoubleNs,
            Count::TensorNs,
        ];
        let issue = pipes.map(|pipe| work[pipe]).into_iter().fold(0.0, f64::max) / busy_sms;
        let dram = dram_ns(card, work, &misses);
        let l2 = l2_ns(card, work, resident / busy_sms);
        let shared = work[Count::SharedNs].max(work[Count::BarrierNs]) / busy_sms;
        let atomics = (work[Count::Atomics] * card.atomics.spread_ns)
            .max(work[Count::HottestAtomics] * card.atomics.same_word_ns);
        let latency = mixed(Count::WarmBlocksNs, Count::ColdBlocksNs) / resident;
        let longest = mixed(Count::WarmLongestNs, Count::ColdLongestNs);
        let block_ns = card
            .launch
            .block_ns
            .max(f64::from(demand.block().warps()) * card.launch.warp_ns);
        let starting = demand.blocks() * block_ns + work[Count::BusBytes] * card.launch.bus_byte_ns;

        // What goes to DRAM goes through L2, and a block waits while it starts: those do not add.
        let parts = [
            issue,
            shared,
            dram.max(l2).max(atomics),
            latency.max(longest).max(starting),
        ];
        let running = parts
            .iter()
            .map(|ns| ns.powf(OVERLAP))
            .sum::<f64>()
            .powf(1.0 / OVERLAP);
        let gap = if demand.blocks_host {
            0.0
        } else {
            card.launch.gap_ns
        };
        let terms = [
            issue,
            dram,
            l2,
            shared,
            atomics,
            latency,
            longest,
            gap + starting,
        ];
        Self {
            ms: (gap + running) / 1e6 + demand.host_ms(),
            demand,
            terms: Terms(terms.map(|ns| ns / 1e6)),
        }
    }
}

/// The shares of a launch's accesses that miss L2.
struct Misses {
    /// Of its first accesses to each line.
    first_touch: f64,
    /// Of those to a line that another of its blocks has touched.
    revisit: f64,
}

impl Misses {
    fn of(card: &CardProfile, demand: &Demand, before: Option<&Demand>, resident: f64) -> Self {
        let capacity = card.l2_bytes as f64 / f64::from(LINE_BYTES);
        let lines = demand.work[Count::TouchedLines].max(1.0);
        let cold = (demand.work[Count::ColdLines] / lines).min(1.0);
        // The capacity is the size at which a sweep finds half of its lines gone when it comes back.
        let swept = lines.max(before.map_or(0.0, |it| it.work[Count::TouchedLines]));
        let evicted = (swept / capacity - 0.5).clamp(0.0, 1.0);
        // Blocks that run together share their lines, however many there are. So do any two that
        // are too close for the cache to have turned over between them.
        let visits = lines + demand.work[Count::Rereads] + demand.work[Count::Rewrites];
        let between = demand.reuse_distance * visits / demand.blocks().max(1.0);
        let is_far = demand.reuse_distance > resident && between > capacity / 2.0;
        Self {
            first_touch: cold + (1.0 - cold) * evicted,
            revisit: if is_far {
                (1.0 - capacity / lines).max(0.0)
            } else {
                0.0
            },
        }
    }
}

/// The `neighbours` blocks that are on one SM at once share its L1, so only one of them asks L2 for
/// a line that they all read.
fn l2_ns(card: &CardProfile, work: &Work, neighbours: f64) -> f64 {
    let asked = |all, common| work[all] - work[common] * (1.0 - 1.0 / neighbours);
    let lines = asked(Count::L2ReadLines, Count::CommonLines).max(0.0);
    let sectors = asked(Count::L2ReadSectors, Count::CommonSectors).max(0.0);
    let written = [Count::L2WriteLines, Count::L2WriteSectors].map(|count| work[count]);
    card.l2.read.time(lines, sectors) + card.l2.write.time(written[0], written[1])
}

fn dram_ns(card: &CardProfile, work: &Work, misses: &Misses) -> f64 {
    let read = card
        .dram
        .read
        .time(work[Count::ReadLines], work[Count::ReadSectors]);
    let written = card
        .dram
        .write
        .time(work[Count::WrittenLines], work[Count::WrittenSectors]);
    let revisits = work[Count::Rereads] * card.dram.read.lone_ns
        + work[Count::Rewrites] * card.dram.write.lone_ns;
    misses.first_touch * (read + written) + misses.revisit * revisits
}
