//! Has a warp follow its script, or a whole block its warps' scripts from one barrier to the next.

use super::Number;
use crate::exec::block::Common;
use crate::exec::executor::Running;
use crate::exec::warp::{Path, TURN_ITERATIONS, Warp};
use crate::exec::{Block, Executor};
use crate::kernel::SegmentId;
use crate::observe::Observer;
use crate::registers::lanes;

impl<O: Observer> Executor<'_, O> {
    /// Runs the script of a warp whose lanes are all at `segment`, if it has one that may be followed
    /// now. The lanes that it returns have yet to pass their segment's end.
    #[inline(always)]
    pub(in crate::exec) fn follow_script(
        &mut self,
        warp: &mut Warp,
        block: &mut Common<O::Block>,
        segment: SegmentId,
    ) -> Option<Path> {
        let Some(number) = self.scripts.find(warp, segment) else {
            if self.scripts.is_due(warp, segment, self.log.instructions) {
                let observer = (&self.observer, &block.watched);
                self.scripts.add(self.launch, observer, warp, segment);
            }
            return None;
        };
        self.scripts.expect_next(warp, segment, number);
        let script = self.scripts.get(number);
        if !has_time(warp, script.iterations)
            || !self.may_skip(block, script.instructions, script.read_bytes)
        {
            return None;
        }
        self.log.instructions += script.instructions;
        self.observer.visit(&script.visits);
        let last = script.last;
        if last.mask != warp.threads {
            warp.ready.extend(&script.ready);
        }
        self.work(warp, block, number);
        Some(last)
    }

    /// Takes a block that has just passed a barrier, and is at `segment`, past as many more as its
    /// scripts allow. It returns the segment that the block is then at.
    #[inline(always)]
    pub(in crate::exec) fn follow_phases(
        &mut self,
        block: &mut Block<O::Block>,
        mut segment: SegmentId,
    ) -> SegmentId {
        let (warps, common) = (&mut block.warps[..], &mut block.common);
        let is_whole = || warps.iter().all(|warp| warp.live == warp.threads);
        if self.scripts.is_empty() || common.is_due || self.launch.is_reordered || !is_whole() {
            return segment;
        }
        while let Some(version) = self.scripts.find_phase(warps, segment) {
            let phase = self.scripts.phase(segment, version);
            if phase.iterations > 0 && !warps.iter().all(|warp| has_time(warp, phase.iterations))
                || !self.may_skip(common, phase.instructions, phase.read_bytes)
            {
                break;
            }
            self.log.instructions += phase.instructions;
            self.observer.visit(&phase.visits);
            let (numbers, barrier) = (phase.numbers, phase.barrier);
            for index in lanes(phase.busy) {
                self.work(&mut warps[index], common, numbers[index]);
            }
            self.observer.barrier(&mut common.watched, Some(barrier));
            segment = self.launch.kernel.segment(barrier).successors[0];
        }
        segment
    }

    /// Whether nothing on the way could stop the launch, or call for the steps that scripts leave out.
    #[inline(always)]
    fn may_skip(&self, block: &Common<O::Block>, instructions: u64, read_bytes: u32) -> bool {
        self.log.instructions + instructions <= self.budget
            && !self.observer.may_follow_values(&block.watched, read_bytes)
    }

    /// Makes the changes that a script makes to its warp and to memory.
    #[inline(always)]
    fn work(&mut self, warp: &mut Warp, block: &mut Common<O::Block>, number: Number) {
        let script = self.scripts.get_mut(number);
        warp.pace.iterations += script.iterations;
        // The steps need the whole executor, so they are off the shelf meanwhile.
        let Some(mut steps) = script.steps.take() else {
            return;
        };
        let (launch, executor, taken) = (self.launch, &mut *self, &mut *steps);
        launch.kernel.cpu.vectorize(
            #[inline(always)]
            move || {
                let mut running = Running {
                    executor,
                    launch,
                    warp,
                    block,
                };
                running.take_steps(taken);
            },
        );
        self.scripts.get_mut(number).steps = Some(steps);
    }
}

/// Whether a warp can go round loops so many times before its turn ends.
#[inline(always)]
fn has_time(warp: &Warp, iterations: u32) -> bool {
    warp.pace.iterations + iterations < TURN_ITERATIONS
}
