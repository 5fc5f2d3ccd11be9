//! Gives tasks the accesses that they make, and lowers the reads of textures, which need nothing more.

use ptx::{Address, Operand, Space, Type};

use super::builder::{Builder, Lowered};
use super::frame::Frame;
use super::rows::RowUse;
use crate::kernel::{AccessKind, MemoryOp, OpKind, Purpose, Site, Task, TaskKind};
use crate::registers::Slot;

/// Two for an address, four for the widest access, and one for a byte.
const SCRATCH_ROWS: usize = 7;

impl Builder<'_> {
    pub(super) fn lower_sample(&mut self, frame: &Frame, sample: &ptx::Sample) -> Lowered {
        let anywhere = Address {
            space: Space::Global,
            base: Operand::Immediate(0),
            offset: 0,
        };
        let sites = [1, 2, 4, 8, 16]
            .map(|size| self.task_site(frame, (AccessKind::Load, Purpose::Texel), anywhere, size));
        let object = self.halves(frame, sample.texture)?;
        let coordinates = self.part_rows(frame, sample.coordinates.iter().copied(), Type::B32)?;
        self.push_task(Task {
            kind: TaskKind::Sample {
                is_fetch: sample.is_fetch,
            },
            sources: [&object[..], &coordinates].concat(),
            results: sample
                .dst
                .iter()
                .map(|&reg| frame.register(reg).slot)
                .collect(),
            sites: sites.into_iter().collect::<Lowered<_>>()?,
        });
        Ok(())
    }

    pub(super) fn push_task(&mut self, task: Task) {
        self.push(OpKind::Task(Box::new(task)));
    }

    /// An access of `size` bytes through the scratch rows. It adds the offset of `at`, and not its base.
    pub(super) fn task_site(
        &mut self,
        frame: &Frame,
        (kind, purpose): (AccessKind, Purpose),
        at: Address,
        size: u32,
    ) -> Lowered<Site> {
        let first = *self.scratch.get_or_insert_with(|| {
            self.rows.extend([RowUse::Common; SCRATCH_ROWS]);
            (self.rows.len() - SCRATCH_ROWS) as Slot
        });
        let (ty, data) = match size {
            1 => (Type::U8, first + 6..first + 7),
            2 => (Type::U16, first + 2..first + 3),
            _ => (Type::U32, first + 2..first + 2 + size / 4),
        };
        let mut op = MemoryOp {
            purpose,
            address: [first, first + 1],
            ..self.memory_op(frame, kind, at, ty, data.len())?
        };
        *(if op.writes() {
            &mut op.values
        } else {
            &mut op.results
        }) = data.collect();
        self.kernel.accesses.push(op);
        Ok(self.kernel.accesses.len() as Site - 1)
    }
}
