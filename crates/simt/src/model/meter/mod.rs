//! The observer that turns a running launch into its [`Demand`].
//!
//! It adds up what each part of the card has to do, and runs a clock for each warp (`clock`) that
//! shows how long a block would take with the card to itself.

mod clock;
mod lines;
mod pipe;
mod predication;
mod steps;

pub(super) use lines::Lines;

use self::clock::{BlockClock, Time};
use self::lines::Depth;
use self::steps::Recipe;
use super::demand::{Count, Work};
use super::{CardProfile, Demand};
use crate::exec::Launch;
use crate::kernel::{End, SegmentId};
use crate::observe::counters::traffic::conflicts;
use crate::observe::{Access, Home, Lanes, Observer, Pattern};
use crate::registers::{LANES, Mask, lanes};
use crate::shape::WarpId;

/// L1 looks up this many lines in one pass.
const LINES_A_PASS: u32 = 4;

pub(super) struct Meter<'a> {
    card: &'a CardProfile,
    launch: &'a Launch<'a>,
    lines: &'a mut Lines,
    /// What every warp computes first.
    prologue: Recipe,
    /// For each segment, what it costs and how often it has run.
    recipes: Vec<(Recipe, u64)>,
    /// For each load, store and atomic, how long it took when it last ran.
    latencies: Vec<Time>,
    work: Work,
}

impl<'a> Meter<'a> {
    pub(super) fn new(card: &'a CardProfile, launch: &'a Launch<'a>, lines: &'a mut Lines) -> Self {
        let kernel = launch.kernel;
        lines.begin_launch();
        let recipes = predication::recipes(card, kernel);
        Self {
            card,
            launch,
            lines,
            prologue: Recipe::new(card, kernel, &kernel.prologue, &End::Jump),
            recipes: recipes.into_iter().map(|recipe| (recipe, 0)).collect(),
            latencies: vec![Time::default(); kernel.accesses.len()],
            work: Work::default(),
        }
    }

    /// The demand of the whole grid, of which the blocks that ran are taken to be typical.
    pub(super) fn finish(mut self, instructions: u64) -> Demand {
        self.work[Count::Instructions] = instructions as f64;
        let warps = self.work[Count::Blocks] * self.launch.warps() as f64;
        self.prologue.charge(self.card, warps, &mut self.work);
        for (recipe, runs) in &self.recipes {
            recipe.charge(self.card, *runs as f64, &mut self.work);
        }
        let scale = self.launch.shape.blocks() as f64 / self.work[Count::Blocks].max(1.0);
        let mut work = Work(self.work.0.map(|count| count * scale));
        for count in [Count::WarmLongestNs, Count::ColdLongestNs] {
            work[count] = self.work[count];
        }
        let reuse_distance = self.lines.end_launch(scale, &mut work);
        Demand {
            threads: self.launch.shape.block_threads() as u32,
            shared_bytes: self.launch.kernel.own_shared_bytes() + self.launch.shape.shared_bytes,
            reuse_distance,
            work,
            ..Demand::named(&self.launch.kernel.name)
        }
    }

    fn global_latency(&self, depth: Depth) -> Time {
        let card = self.card;
        match depth {
            Depth::L1 => Time::both(card.instructions.l1.latency_ns),
            Depth::L2 => Time::both(card.l2.latency_ns),
            Depth::FirstTouch => Time {
                warm: card.l2.latency_ns,
                cold: card.dram.latency_ns,
            },
        }
    }
}

/// The passes that a request to shared memory takes.
fn shared_passes(access: &Access, mask: Mask) -> u32 {
    match access.spread.pattern {
        Pattern::Uniform => access.op.size.div_ceil(8),
        Pattern::Scattered if access.op.atomic().is_some() => most_in_one_bank(access, mask),
        _ => banked_passes(access),
    }
}

/// A pass hands each lane one word, and takes one from each bank. L1 has the same banks.
fn banked_passes(access: &Access) -> u32 {
    access.op.size.div_ceil(4) + conflicts(access)
}

/// Atomics take turns even at one word, where loads would share a pass.
fn most_in_one_bank(access: &Access, mask: Mask) -> u32 {
    let mut in_bank = [0; LANES];
    lanes(mask).for_each(|lane| in_bank[access.offsets[lane] as usize / 4 % LANES] += 1);
    in_bank.into_iter().max().unwrap_or(0)
}

/// Counts a block's going on from one time to a later one.
#[inline]
fn count_time((before, after): (Time, Time), work: &mut Work) {
    work[Count::WarmBlocksNs] += after.warm - before.warm;
    work[Count::ColdBlocksNs] += after.cold - before.cold;
    let longest = after.later(Time {
        warm: work[Count::WarmLongestNs],
        cold: work[Count::ColdLongestNs],
    });
    (work[Count::WarmLongestNs], work[Count::ColdLongestNs]) = (longest.warm, longest.cold);
}

impl Observer for Meter<'_> {
    type Block = BlockClock;

    fn begin_block(&mut self, clock: &mut BlockClock, _: u32) {
        clock.reset(self.launch.warps(), &self.launch.kernel.registers);
        self.work[Count::Blocks] += 1.0;
        for warp in 0..self.launch.warps() {
            count_time(clock.run(warp, &self.prologue, &[]), &mut self.work);
        }
    }

    fn access(&mut self, _: &mut BlockClock, lanes: &Lanes, access: &Access) {
        let costs = &self.card.instructions;
        let (passes, latency) = match access.home {
            Home::Global(region, buffer) => {
                let (lines, depth) =
                    self.lines
                        .request(region, buffer.size, *lanes, access, &mut self.work);
                let passes = banked_passes(access).max(lines.div_ceil(LINES_A_PASS));
                (passes, self.global_latency(depth))
            }
            Home::Shared(_) => (
                shared_passes(access, lanes.mask),
                Time::both(costs.shared.latency_ns),
            ),
            Home::Local(_) => (access.op.size.div_ceil(4), self.global_latency(Depth::L1)),
            // Constant memory serves one address at a time.
            Home::ReadOnly(_) if access.spread.pattern == Pattern::Uniform => {
                (0, Time::both(costs.float.latency_ns))
            }
            Home::ReadOnly(_) => (lanes.mask.count_ones(), self.global_latency(Depth::L1)),
        };
        // The segment's recipe has charged one pass already.
        let further_ns = (f64::from(passes) - 1.0) * costs.shared.busy_ns;
        self.work[Count::SharedNs] += further_ns;
        self.latencies[access.site as usize] = latency.plus(further_ns.max(0.0));
    }

    fn leave(&mut self, clock: &mut BlockClock, warp: WarpId, segment: SegmentId) {
        let (recipe, runs) = &mut self.recipes[segment as usize];
        *runs += 1;
        count_time(
            clock.run(warp.index, recipe, &self.latencies),
            &mut self.work,
        );
    }

    fn barrier(&mut self, clock: &mut BlockClock, _: Option<SegmentId>) {
        clock.meet();
    }
}
