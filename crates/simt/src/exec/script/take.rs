//! Carries out a script's work on the data.

use std::iter::once;

use super::steps::{Request, Step, Steps, Target};
use crate::alu;
use crate::exec::executor::Running;
use crate::exec::transfer;
use crate::kernel::{MemoryOp, Site};
use crate::observe::{Access, Home, Observer};
use crate::registers::{Row, blend};

impl<O: Observer> Running<'_, '_, O> {
    /// The observer hears of each shortcut until it trusts them all, which it then does to the end.
    #[inline(always)]
    pub(super) fn take_steps(&mut self, steps: &mut Steps) {
        let (mut list, mut shortened) = (steps.list.iter(), steps.shortened.iter());
        while shortened.len() > 0
            && !(steps.is_heard
                && steps.reach <= self.executor.observer.trusted_bytes(&self.block.watched))
            && let Some(step) = list.next()
        {
            if !step.is_shortcut() {
                self.take_step_apart(steps, step);
            } else if let Some(&request) = shortened.next() {
                self.request(steps, request);
            }
        }
        let spread = |it: &Request| &steps.targets[it.target as usize].spread;
        self.executor
            .observer
            .repeat_shared(shortened.map(|it| (it.site, spread(it))));
        while let Some(step) =
            take_simple(&mut list, &mut self.warp.registers.rows, &self.block.shared)
        {
            self.take_step(steps, step);
        }
        steps.is_heard = true;
    }

    #[inline(never)]
    fn take_step_apart(&mut self, steps: &Steps, step: &Step) {
        self.take_step(steps, step);
    }

    #[inline(always)]
    fn take_step(&mut self, steps: &Steps, step: &Step) {
        let (registers, mut shared) = (&mut self.warp.registers, &mut self.block.shared[..]);
        let spread = |target: u32| &steps.targets[target as usize].spread;
        match *step {
            Step::Compute(compute, mask) => compute.alu.run(registers, &compute.slots, mask),
            Step::SetRow(row, mask, values) => {
                let values = &steps.rows[values as usize];
                blend(&mut registers.rows[row as usize], values, mask);
            }
            Step::SetPredicate(slot, mask, holds) => self.warp.set_predicate(slot, mask, holds),
            Step::Reach(site, mask) => self.launch.kernel.cpu.vectorize(
                #[inline(always)]
                || self.sprint_or_access(site, mask),
            ),
            Step::Access(request) => self.request(steps, request),
            Step::Load(row, target, first) => {
                let (row, words) = (&mut registers.rows[row as usize], &shared[first as usize..]);
                transfer::load_words(row, words, spread(target), true);
            }
            Step::Store(row, target, first) => {
                let (row, words) = (&registers.rows[row as usize], (&mut shared, first as usize));
                let is_changed = transfer::store_words(row, words, spread(target), true);
                self.executor.log.changes += u64::from(is_changed);
            }
            _ => _ = take_simple(&mut once(step), &mut registers.rows, shared),
        }
    }

    /// Moves the data, and tells the observer.
    #[inline(always)]
    fn request(&mut self, steps: &Steps, request: Request) {
        let (op, target) = (
            self.launch.kernel.access(request.site),
            &steps.targets[request.target as usize],
        );
        self.launch.kernel.cpu.vectorize(
            #[inline(always)]
            move || self.carry_out((request.site, op), target, request.lowest),
        );
    }

    #[inline(always)]
    fn carry_out(&mut self, op: (Site, &MemoryOp), target: &Target, lowest: u32) {
        let (spread, offsets) = (&target.spread, target.spread.offsets(lowest));
        let mut access = Access::new(op, target.home, spread, (lowest, &offsets));
        if let Home::ReadOnly(buffer) = target.home {
            transfer::load(self.warp, &buffer.words[..], &access);
            if !self
                .executor
                .observer
                .follows_private_memory(&self.block.watched)
            {
                return;
            }
        } else {
            transfer::shared(self.warp, &mut self.block.shared, &mut access);
            self.executor.log.changes += u64::from(access.changed != 0);
        }
        let lanes = self.warp.lanes(spread.mask);
        self.executor
            .observer
            .access(&mut self.block.watched, &lanes, &access);
    }
}

/// Takes the steps up to the first that needs more than these two, and returns that.
#[inline(always)]
fn take_simple<'s, 'a: 's>(
    steps: &mut impl Iterator<Item = &'s Step<'a>>,
    rows: &mut [Row],
    shared: &[u32],
) -> Option<&'s Step<'a>> {
    for step in steps {
        match *step {
            Step::MultiplyAdd([to, a, b, c]) => {
                rows[to as usize] =
                    alu::multiply_add(&rows[a as usize], &rows[b as usize], &rows[c as usize]);
            }
            Step::Broadcast16(row, ref words) => {
                transfer::broadcast::<16>(&mut rows[row as usize], shared, |run| {
                    words[run] as usize
                });
            }
            Step::Broadcast8(row, ref words) => {
                transfer::broadcast::<8>(&mut rows[row as usize], shared, |run| {
                    words[run] as usize
                });
            }
            Step::Copy16(row, ref words) => {
                transfer::copy::<16>(&mut rows[row as usize], shared, |run| words[run] as usize);
            }
            Step::Copy8(row, ref words) => {
                transfer::copy::<8>(&mut rows[row as usize], shared, |run| words[run] as usize);
            }
            _ => return Some(step),
        }
    }
    None
}
