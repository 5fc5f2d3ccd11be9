//! Runs a task: those of the tensor cores itself, and the accesses that the others make.

use diagnostic::Kind;

use super::executor::Running;
use crate::Finding;
use crate::finding::Likeness;
use crate::kernel::{Guard, Op, OpKind, PlaceId, Site, Task, TaskKind};
use crate::observe::Observer;
use crate::registers::{ALL_LANES, LANES, Mask, Row, lanes};
use crate::tensor::MAX_ROWS;

impl<O: Observer> Running<'_, '_, O> {
    #[inline(never)]
    pub(super) fn run_task(&mut self, task: &Task, place: PlaceId, mask: Mask) {
        match &task.kind {
            TaskKind::Rearrange(rearrangement) => {
                self.on_tensor_cores(task, place, mask, |sources, results| {
                    rearrangement.apply(sources, results)
                });
            }
            TaskKind::Multiply(product) => {
                let cpu = self.launch.kernel.cpu;
                self.on_tensor_cores(task, place, mask, |sources, results| {
                    cpu.vectorize(
                        #[inline(always)]
                        || product.apply(sources, results),
                    );
                });
            }
            TaskKind::Copy => self.copy(task, mask),
            TaskKind::BulkCopy => lanes(mask).for_each(|lane| self.bulk_copy(task, place, lane)),
            TaskKind::Group(grouping) => {
                self.executor.observer.group_copies(
                    &mut self.block.watched,
                    self.warp.lanes(mask),
                    *grouping,
                );
            }
            TaskKind::ProxyFence => self.executor.observer.fence_proxy(&mut self.block.watched),
            TaskKind::Sample { is_fetch } => self.sample(task, *is_fetch, place, mask),
        }
    }

    fn on_tensor_cores(
        &mut self,
        task: &Task,
        place: PlaceId,
        mask: Mask,
        apply: impl FnOnce(&[Row], &mut [Row]),
    ) {
        self.executor
            .observer
            .converge(&mut self.block.watched, self.warp.lanes(self.warp.live));
        if task.results.is_empty() {
            return;
        }
        if mask != ALL_LANES {
            let message = || {
                format!(
                    "a tensor instruction needs all 32 lanes of the warp, and only {} reach it (those of {mask:#010x})",
                    mask.count_ones()
                )
            };
            self.report(
                Kind::Barrier,
                place,
                mask.trailing_zeros() as usize,
                message,
            );
        }
        let sources: Vec<Row> = task
            .sources
            .iter()
            .map(|&row| *self.warp.row(row))
            .collect();
        let mut results = [[0; LANES]; MAX_ROWS];
        apply(&sources, &mut results);
        for (&row, values) in task.results.iter().zip(&results) {
            self.warp.set_row(row, mask, values);
        }
    }

    /// Makes one of a task's accesses, for each lane of `mask` at its own address.
    pub(super) fn access_at(&mut self, site: Site, mask: Mask, address: impl Fn(usize) -> u64) {
        if mask == 0 {
            return;
        }
        let access = self.launch.kernel.access(site);
        lanes(mask).for_each(|lane| self.warp.set_value(&access.address, lane, address(lane)));
        let (observer, watched) = (&mut self.executor.observer, &mut self.block.watched);
        if observer.follows_values(watched) {
            let op = Op {
                guard: Guard::ALWAYS,
                place: access.place,
                kind: OpKind::Access(site),
            };
            observer.before_op(watched, self.warp.lanes(mask), &op);
        }
        self.access(site, mask);
    }

    /// The 64-bit value that each lane has in two rows.
    pub(super) fn wide_values(&self, rows: &[u32]) -> [u64; LANES] {
        std::array::from_fn(|lane| self.warp.value(&rows[..2], lane))
    }

    /// Reports a fault of one lane's, after which the launch goes on.
    #[cold]
    pub(super) fn report(
        &mut self,
        kind: Kind,
        place: PlaceId,
        lane: usize,
        message: impl FnOnce() -> String,
    ) {
        let (launch, thread) = (self.launch, self.warp.id.thread(lane));
        let describe = || {
            Finding::new(
                kind,
                message(),
                launch.kernel.place(place),
                format!("run by {}", launch.shape.describe(thread)),
            )
            .by(thread)
        };
        self.executor.log.findings.add(
            Likeness::new(kind, [place; 2], 0),
            thread.block.into(),
            1,
            describe,
        );
    }
}
