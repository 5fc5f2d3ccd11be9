//! What a remedy would do to a run's launches, and how much time the model says that would save.

use gpu_common::model::Count::{self, *};
use gpu_common::model::{Demand, RunEstimate};
use grader::SimulatedRun;

use super::evidence::Evidence;
use super::part::Part;

/// The time for plain instructions, and for those of the slower pipes.
pub(super) const ISSUING: [Count; 2] = [IssueNs, LogicNs];
pub(super) const SLOW_PIPES: [Count; 2] = [SpecialNs, DoubleNs];
/// The time that all the blocks take from start to end, and that the slowest takes.
pub(super) const ALL_BLOCKS: [Count; 2] = [WarmBlocksNs, ColdBlocksNs];
pub(super) const LONGEST_BLOCK: [Count; 2] = [WarmLongestNs, ColdLongestNs];
/// What blocks read from L2.
pub(super) const L2_READS: [Count; 4] = [L2ReadLines, L2ReadSectors, CommonLines, CommonSectors];

type Edit = Box<dyn Fn(&mut Demand)>;

/// Edits to some of a run's launches, which are made in order.
pub(super) struct Change {
    applies_to: Box<dyn Fn(&Demand) -> bool>,
    edits: Vec<Edit>,
}

impl Change {
    /// Leaves these launches as they are, until edits are added.
    pub(super) fn to(launches: impl Fn(&Demand) -> bool + 'static) -> Self {
        Self {
            applies_to: Box::new(launches),
            edits: Vec::new(),
        }
    }

    /// The same, for all the launches of a kernel.
    pub(super) fn of(kernel: &Evidence<'_>) -> Self {
        let name = kernel.counted.kernel.clone();
        Self::to(move |launch| launch.name == name)
    }

    pub(super) fn edit(mut self, edit: impl Fn(&mut Demand) + 'static) -> Self {
        self.edits.push(Box::new(edit));
        self
    }

    /// Multiplies these counts by `factor`.
    pub(super) fn times(self, counts: &'static [Count], factor: f64) -> Self {
        self.edit(move |launch| counts.iter().for_each(|&count| launch[count] *= factor))
    }

    /// Takes away `share` of a part of the kernel's work.
    pub(super) fn cut(self, share: f64, part: Part) -> Self {
        let left = |of_whole: f64| 1.0 - share * of_whole.min(1.0);
        self.times(&ISSUING, left(part.instructions))
            .times(&SLOW_PIPES, left(part.slow_instructions))
            .times(&[SharedNs], left(part.passes))
            .times(&[BarrierNs], left(part.barriers))
            .times(&ALL_BLOCKS, left(part.waiting))
            .times(&LONGEST_BLOCK, left(part.waiting))
    }
}

/// The share of the run's time that making all these changes would save. No run beats the floor.
pub(super) fn saved_share<'a>(
    run: &SimulatedRun,
    changes: impl IntoIterator<Item = &'a Change>,
) -> f64 {
    let mut demands = run.demands.clone();
    for Change { applies_to, edits } in changes {
        for launch in demands.iter_mut().filter(|it| applies_to(it)) {
            edits.iter().for_each(|edit| edit(launch));
        }
    }
    let [before, after] =
        [run.demands.clone(), demands].map(|it| RunEstimate::new(&run.card, it).ms);
    if after.is_finite() && after < before {
        1.0 - after.max(run.floor.ms()) / before
    } else {
        0.0
    }
}
