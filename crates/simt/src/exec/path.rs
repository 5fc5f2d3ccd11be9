//! Runs one warp until it can go no further, or it is another's turn.
//!
//! Lanes that part at a branch become separate *paths*. The path at the lowest segment runs, and
//! paths that reach the same segment become one again. A path that is only waiting for memory to
//! change stands aside, so that whoever it waits for gets to run, as on cards since Volta.

use diagnostic::Kind;

use super::block::Common;
use super::executor::Running;
use super::sprint::Sprint;
use super::warp::{Path, TURN_ITERATIONS, Warp};
use super::{Executor, Stop};
use crate::kernel::{Cause, End, Guard, Op, OpKind, PlaceId, Segment, SegmentId, Site, Undefined};
use crate::observe::Observer;
use crate::registers::{Mask, lanes};

/// The iterations of a polling loop, with nothing changed, after which a path stands aside.
const IDLE_POLLS: u32 = 8;

impl<O: Observer> Executor<'_, O> {
    #[inline(always)]
    pub(super) fn run_warp(
        &mut self,
        warp: &mut Warp,
        block: &mut Common<O::Block>,
    ) -> Result<(), Stop> {
        warp.pace.was_interrupted = false;
        while let Some(path) = warp.asleep.pop() {
            warp.schedule(path.segment, path.mask);
        }
        let mut running = Running {
            launch: self.launch,
            executor: self,
            warp,
            block,
        };
        while !running.warp.pace.was_interrupted
            && let Some(path) = running.warp.ready.pop()
        {
            running.run_path(path)?;
        }
        Ok(())
    }
}

impl<'a, O: Observer> Running<'_, 'a, O> {
    /// Runs a path for as long as it is whole and no other is behind it.
    #[inline(always)]
    fn run_path(&mut self, mut path: Path) -> Result<(), Stop> {
        let segments = &self.launch.kernel.segments[..];
        loop {
            let is_whole = path.mask == self.warp.threads;
            if is_whole
                && let Some(last) = self
                    .executor
                    .follow_script(self.warp, self.block, path.segment)
            {
                path = last;
            } else {
                self.run_ops(&segments[path.segment as usize], path);
            }
            let segment = &segments[path.segment as usize];
            let next = match &segment.end {
                End::Jump => Some(segment.successors[0]),
                End::Branch(guard) => self.branch(*guard, segment, path),
                End::Barrier(barrier) => {
                    self.arrive_at_barrier(barrier, path);
                    None
                }
                End::Repeat { polls } => {
                    self.check_budget(segment.place, path.mask)?;
                    self.warp.pace.iterations += 1;
                    if *polls || self.warp.pace.iterations == TURN_ITERATIONS {
                        self.pace_loop(*polls, segment, path)?
                    } else {
                        Some(segment.successors[0])
                    }
                }
                _ => self.run_rare_end(segment, path)?,
            };
            let Some(next) = next else {
                return Ok(());
            };
            if self
                .warp
                .ready
                .last()
                .is_some_and(|other| other.segment <= next)
            {
                self.warp.schedule(next, path.mask);
                return Ok(());
            }
            path.segment = next;
        }
    }

    #[inline(always)]
    fn run_ops(&mut self, segment: &Segment, path: Path) {
        self.executor.log.instructions += segment.instructions.len() as u64;
        self.executor
            .observer
            .enter(&mut self.block.watched, path.segment, path.mask);
        let mut ops = segment.ops.iter();
        while ops.len() > 0
            && let Some(op) = self.sprint(&mut ops, path.mask)
        {
            self.run_op(op, path.mask);
        }
        self.executor
            .observer
            .leave(&mut self.block.watched, self.warp.id, path.segment);
    }

    /// Runs `ops` up to the first that an observer must hear of, or that is unusual, and returns that.
    #[inline(always)]
    fn sprint<'o>(&mut self, ops: &mut impl Iterator<Item = &'o Op>, mask: Mask) -> Option<&'o Op> {
        if self.executor.observer.follows_values(&self.block.watched) {
            return ops.next();
        }
        self.start_sprint().run(ops, mask)
    }

    /// Runs one access, while the observer follows no values.
    #[inline(always)]
    pub(super) fn sprint_or_access(&mut self, site: Site, mask: Mask) {
        if !self.start_sprint().access(site, mask) {
            self.access(site, mask);
        }
    }

    #[inline(always)]
    fn start_sprint(&mut self) -> Sprint<'_, 'a, O> {
        Sprint {
            warp: self.warp.id.index,
            registers: &mut self.warp.registers,
            shared: &mut self.block.shared,
            routes: &self.executor.routes,
            changes: &mut self.executor.log.changes,
            observer: &mut self.executor.observer,
            watched: &self.block.watched,
        }
    }

    #[inline(always)]
    fn run_op(&mut self, op: &Op, mask: Mask) {
        let (observer, watched) = (&mut self.executor.observer, &mut self.block.watched);
        if observer.follows_values(watched) {
            observer.before_op(watched, self.warp.lanes(mask), op);
        }
        let mask = if op.guard == Guard::ALWAYS {
            mask
        } else {
            mask & op.guard.lanes(&self.warp.registers)
        };
        match &op.kind {
            _ if mask == 0 => {}
            OpKind::Assigned(..) => {}
            OpKind::Compute(compute) => {
                compute
                    .alu
                    .run(&mut self.warp.registers, &compute.slots, mask)
            }
            OpKind::Access(site) => self.access(*site, mask),
            OpKind::Task(task) => self.run_task(task, op.place, mask),
            OpKind::Fence(scope) => observer.fence(watched, self.warp.lanes(mask), *scope),
            OpKind::ActiveMask(row) => self.warp.fill_row(*row, mask, mask),
            OpKind::Undefined(undefined) => self.undefine(undefined, op.place, mask),
            OpKind::Clock(rows) => {
                let time = self
                    .executor
                    .log
                    .instructions
                    .wrapping_sub(self.block.clock_start);
                self.warp.fill_row(*rows, mask, time as u32);
                self.warp.fill_row(rows + 1, mask, (time >> 32) as u32);
            }
        }
    }

    #[inline(never)]
    fn undefine(&mut self, undefined: &Undefined, place: PlaceId, mut mask: Mask) {
        match undefined.cause {
            Cause::Unset(_) => {
                undefined
                    .value
                    .rows()
                    .for_each(|row| self.warp.fill_row(row, mask, 0));
            }
            Cause::Division(divisor) => mask &= divisor.zero_lanes(&self.warp.registers),
        }
        if mask != 0 {
            let lanes = self.warp.lanes(mask);
            self.executor
                .observer
                .undefine(&mut self.block.watched, lanes, place, undefined);
        }
    }

    /// Returns the next segment if all the lanes go straight on to it. If not, it has dealt with them.
    #[inline(always)]
    fn branch(&mut self, guard: Guard, segment: &Segment, path: Path) -> Option<SegmentId> {
        let taken = path.mask & guard.lanes(&self.warp.registers);
        let (lanes, split) = (self.warp.lanes(path.mask), taken != 0 && taken != path.mask);
        self.executor
            .observer
            .branch(&mut self.block.watched, &lanes, path.segment, split);
        if taken == path.mask {
            return Some(segment.successors[0]);
        } else if taken == 0 {
            return Some(segment.successors[1]);
        }
        self.warp.schedule(segment.successors[0], taken);
        self.warp
            .schedule(segment.successors[1], path.mask & !taken);
        None
    }

    /// The same, for the ends that [`Self::run_path`] leaves.
    #[inline(never)]
    fn run_rare_end(&mut self, segment: &Segment, path: Path) -> Result<Option<SegmentId>, Stop> {
        let successors = &segment.successors[..];
        match &segment.end {
            End::Jump | End::Branch(_) | End::Barrier(_) | End::Repeat { .. } => {
                unreachable!("these are not rare")
            }
            End::Switch(row) => self.switch(*row, segment, path)?,
            End::Exit => {
                self.warp.live &= !path.mask;
                self.complete_collectives();
            }
            End::Trap => {
                let message = if self.launch.kernel.has_grid_barrier
                    && !self.launch.shape.is_cooperative
                {
                    "the kernel executed a trap, as a grid's `sync()` does unless it is launched with `cudaLaunchCooperativeKernel`"
                } else {
                    "the kernel executed a trap"
                };
                return Err(self.trap(segment.place, path.mask, message));
            }
            End::Unsupported(name) => {
                return Err(self.stop(
                    Kind::Unsupported,
                    segment.place,
                    path.mask,
                    name,
                    "got here",
                ));
            }
            End::Collective(collective) => {
                return Ok(self
                    .arrive_at_collective(collective, path)
                    .then_some(successors[0]));
            }
            End::Call(pointer) => self.call(*pointer, segment, path.mask)?,
            End::Return(subroutine) => self.return_from(*subroutine, path.mask),
            End::Extern(call) => return Ok(self.call_extern(call, path)?.then_some(successors[0])),
        }
        Ok(None)
    }

    #[inline(never)]
    fn switch(&mut self, row: u32, segment: &Segment, path: Path) -> Result<(), Stop> {
        let indices = *self.warp.row(row);
        let first = indices[path.mask.trailing_zeros() as usize];
        let split = lanes(path.mask).any(|lane| indices[lane] != first);
        self.executor.observer.branch(
            &mut self.block.watched,
            &self.warp.lanes(path.mask),
            path.segment,
            split,
        );
        for lane in lanes(path.mask) {
            match segment.successors.get(indices[lane] as usize) {
                Some(&next) => self.warp.schedule(next, 1 << lane),
                None => {
                    return Err(self.trap(
                        segment.place,
                        1 << lane,
                        "a jump table is indexed past its end",
                    ));
                }
            }
        }
        Ok(())
    }

    /// Goes round a loop again, unless it has been long or is only waiting.
    #[inline(never)]
    fn pace_loop(
        &mut self,
        polls: bool,
        segment: &Segment,
        path: Path,
    ) -> Result<Option<SegmentId>, Stop> {
        let (top, pace, changes) = (
            segment.successors[0],
            &mut self.warp.pace,
            self.executor.log.changes,
        );
        if polls {
            pace.idle_polls = if pace.changes == changes {
                pace.idle_polls + 1
            } else {
                0
            };
            pace.changes = changes;
        }
        let is_long = pace.iterations == TURN_ITERATIONS;
        if !is_long && pace.idle_polls < IDLE_POLLS {
            return Ok(Some(top));
        }
        pace.idle_polls = 0;
        if is_long {
            pace.iterations = 0;
        }
        // A long loop that waits for nobody keeps its place, or the lanes that have left it would run ahead.
        if polls {
            self.warp.asleep.push(Path {
                segment: top,
                ..path
            });
        } else {
            pace.was_interrupted = true;
            self.warp.schedule(top, path.mask);
        }
        self.block.is_due |= is_long;
        self.check_repeated_work(segment.place, path.mask)?;
        Ok(None)
    }
}
