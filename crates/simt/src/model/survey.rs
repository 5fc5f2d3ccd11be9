//! Runs a launch under the meter: all of its blocks, or a sample of them.
//!
//! It keeps to one core, as the meter follows the caches in the order in which blocks run.

use super::meter::{Lines, Meter};
use super::{CardProfile, Demand};
use crate::Monitor;
use crate::exec::{Executor, Launch, Stop, Turn};
use crate::observe::counters::{self, Tally};
use crate::schedule::{Outcome, Plan, serial};

/// A sample has about this many warps, and never fewer than this many blocks.
const SAMPLE_WARPS: u64 = 1024;
const SAMPLE_BLOCKS: u64 = 32;

/// The launches of one run, as they are to be estimated for one card.
pub struct Survey {
    card: CardProfile,
    lines: Lines,
}

/// Which blocks of a launch are run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// All of them.
    Whole,
    /// Some from all over the grid, so nothing may rely on the launch's output. If they turn out to
    /// talk to one another, through atomics or flags, all are run after all.
    Sample,
}

type Surveyor<'a> = Executor<'a, (Meter<'a>, Option<Tally<'a>>)>;

impl Survey {
    /// Starts a run, with a cold cache.
    pub fn new(card: CardProfile) -> Self {
        Self {
            card,
            lines: Lines::default(),
        }
    }

    /// Tries to run the launch. If it gives nothing, the caller undoes its writes and runs it whole.
    pub(crate) fn attempt(
        &mut self,
        launch: &Launch,
        plan: &Plan,
        coverage: Coverage,
    ) -> Option<(Outcome, Demand)> {
        let sample = (coverage == Coverage::Sample)
            .then(|| sample(launch.shape.grid, launch.warps() as u64))
            .flatten();
        let tally = plan.options.counters.then(|| Tally::new(launch.kernel));
        let meter = Meter::new(&self.card, launch, &mut self.lines);
        let mut executor = Executor::new(launch, (meter, tally), plan.new_log(), plan.budget);
        executor.is_undoable = sample.is_some() || plan.is_rehearsal;
        let ran = match &sample {
            Some(blocks) => run_apart(&mut executor, blocks, plan.monitor)?,
            None => serial::run(&mut executor, plan.room, plan.monitor),
        };
        let Executor {
            observer: (meter, tally),
            log,
            ..
        } = executor;
        let outcome = Outcome {
            stop: ran.err(),
            findings: log.findings,
            instructions: log.instructions,
            heap: log.heap,
            profile: tally.map(|tally| counters::profile(launch, &[tally])),
            ..Outcome::default()
        };
        let mut demand = meter.finish(log.instructions);
        demand.registers = plan.registers;
        Some((outcome, demand))
    }
}

/// Runs each block to its end, unless one looks at what others write.
fn run_apart(
    executor: &mut Surveyor,
    blocks: &[u32],
    monitor: &Monitor,
) -> Option<Result<(), Stop>> {
    let mut block = executor.new_block();
    for &index in blocks {
        executor.start(&mut block, index);
        loop {
            match executor.run_turn(&mut block) {
                _ if executor.log.polls > 0 => return None,
                _ if monitor.is_cancelled() => return Some(Ok(())),
                Ok(Turn::Finished) => break,
                Ok(Turn::Paused | Turn::CallsHost) => {}
                Err(stop) => return Some(Err(stop)),
            }
        }
    }
    Some(Ok(()))
}

/// Blocks that lie evenly over the grid, unless it is small enough to run whole.
///
/// One is taken from each equal stretch of the grid. Its place there moves on by the golden ratio
/// each time, so the sample falls in step with no row length and no pattern in a picture.
fn sample(grid: [u32; 3], block_warps: u64) -> Option<Vec<u32>> {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let blocks: u64 = grid.iter().map(|&extent| u64::from(extent)).product();
    let wanted = (SAMPLE_WARPS / block_warps).max(SAMPLE_BLOCKS);
    let pick = |stretch: u64| {
        let (start, end) = (stretch * blocks / wanted, (stretch + 1) * blocks / wanted);
        let place = ((stretch as f64 + 0.5) * GOLDEN).fract();
        (start + (place * (end - start) as f64) as u64) as u32
    };
    (blocks > wanted).then(|| (0..wanted).map(pick).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_covers_every_part_of_a_picture() {
        let mut in_sixteenth = [0; 16];
        for block in sample([64, 64, 1], 8).unwrap() {
            in_sixteenth[(block / 64 / 16 * 4 + block % 64 / 16) as usize] += 1;
        }
        assert!(
            in_sixteenth.iter().all(|count| (5..=11).contains(count)),
            "{in_sixteenth:?}"
        );
        assert_eq!(sample([10, 10, 1], 8), None);
    }
}
