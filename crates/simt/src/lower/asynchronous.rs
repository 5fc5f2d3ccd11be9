//! Lowers asynchronous copies to tasks, and `mbarrier`s to ordinary accesses of their 64 bits.

use ptx::{
    Address, ArrivalKind, Arrive, Asynchronous, AtomicOp, Comparison, Opcode, Operand, Ordering,
    Part, Reg, Scope, Type,
};

use super::builder::{Builder, Lowered};
use super::frame::Frame;
use crate::alu::mbarrier;
use crate::kernel::{AccessKind, MemoryOp, Purpose, Task, TaskKind, Value};
use crate::registers::Class;

impl Builder<'_> {
    pub(super) fn lower_asynchronous(
        &mut self,
        frame: &Frame,
        instruction: &Asynchronous,
    ) -> Lowered {
        match *instruction {
            Asynchronous::Copy {
                to,
                from,
                size,
                source_size,
            } => {
                let mut task = self.copy(frame, Purpose::Copy, [to, from], size, source_size)?;
                task.sites.push(self.task_site(
                    frame,
                    (AccessKind::Load, Purpose::Copy),
                    from,
                    1,
                )?);
                self.push_task(task);
            }
            Asynchronous::BulkCopy {
                to,
                from,
                size,
                barrier,
            } => {
                let task = self.copy(frame, Purpose::BulkCopy, [to, from], 16, size)?;
                self.push_task(Task {
                    kind: TaskKind::BulkCopy,
                    ..task
                });
                if let Some(barrier) = barrier {
                    let arrival = Arrive {
                        bytes: size,
                        ..Arrive::plain(ArrivalKind::Complete, barrier)
                    };
                    self.lower_arrival(frame, &arrival)?;
                }
            }
            Asynchronous::Group(grouping) => self.push_task(Task::bare(TaskKind::Group(grouping))),
            Asynchronous::ProxyFence => self.push_task(Task::bare(TaskKind::ProxyFence)),
            Asynchronous::InitBarrier { barrier, count } => {
                let (state, sources) = (
                    self.register(Class::Wide),
                    [self.operand(frame, count)?, self.constant(mbarrier::FRESH)],
                );
                self.emit(Opcode::Mul(Part::Wide), Type::U32, state, &sources)?;
                let op = self.memory_op(frame, AccessKind::Store, barrier, Type::B64, 1)?;
                self.push_access(MemoryOp {
                    values: state.rows().collect(),
                    ..op
                });
            }
            Asynchronous::Arrive(ref arrival) => self.lower_arrival(frame, arrival)?,
            Asynchronous::TestPhase {
                dst,
                barrier,
                phase,
            } => self.lower_phase_test(frame, dst, barrier, phase)?,
            Asynchronous::PendingCount { dst, state } => {
                let sources = [
                    self.operand(frame, state)?,
                    self.constant(mbarrier::PENDING),
                    self.constant(mbarrier::COUNT_BITS),
                ];
                self.emit(Opcode::Bfe, Type::U32, frame.register(dst), &sources)?;
            }
        }
        Ok(())
    }

    /// A copy of `bytes` in accesses of `size`.
    fn copy(
        &mut self,
        frame: &Frame,
        purpose: Purpose,
        ends: [Address; 2],
        size: u32,
        bytes: Operand,
    ) -> Lowered<Task> {
        let mut task = Task::bare(TaskKind::Copy);
        for (kind, at) in [AccessKind::Store, AccessKind::Load].into_iter().zip(ends) {
            task.sources
                .extend(self.memory_op(frame, kind, at, Type::B32, 1)?.address);
            task.sites
                .push(self.task_site(frame, (kind, purpose), at, size)?);
        }
        task.sources.push(self.row(frame, bytes)?);
        Ok(task)
    }

    fn lower_arrival(&mut self, frame: &Frame, arrival: &Arrive) -> Lowered {
        let kind = AccessKind::Atomic(AtomicOp::Add, mbarrier::arrival(arrival.kind));
        let state = arrival
            .dst
            .map_or_else(|| self.register(Class::Wide), |reg| frame.register(reg));
        let op = MemoryOp {
            purpose: match arrival.kind {
                ArrivalKind::Expect | ArrivalKind::Drop => Purpose::Arrival,
                ArrivalKind::Complete | ArrivalKind::AfterCopies => Purpose::Completion,
            },
            ordering: arrival.ordering,
            scope: Scope::Block,
            values: vec![
                self.row(frame, arrival.count)?,
                self.row(frame, arrival.bytes)?,
            ],
            results: state.rows().collect(),
            ..self.memory_op(frame, kind, arrival.barrier, Type::B64, 1)?
        };
        self.push_access(op);
        Ok(())
    }

    /// A state's lowest bit is its parity, and a phase has ended once the barrier's differs.
    fn lower_phase_test(
        &mut self,
        frame: &Frame,
        dst: Reg,
        barrier: Address,
        phase: Operand,
    ) -> Lowered {
        const UNEQUAL: Comparison = Comparison {
            less: true,
            equal: false,
            greater: true,
            unordered: false,
            combine: None,
        };
        let state = self.register(Class::Narrow);
        let op = MemoryOp {
            purpose: Purpose::Poll,
            ordering: Ordering::Acquire,
            scope: Scope::Block,
            results: vec![state.slot],
            ..self.memory_op(frame, AccessKind::Load, barrier, Type::B32, 1)?
        };
        self.push_access(op);
        let (phase, one, zero) = (
            Value::narrow(self.row(frame, phase)?),
            self.constant(1),
            self.constant(0),
        );
        self.emit(Opcode::Xor, Type::B32, state, &[state, phase])?;
        self.emit(Opcode::And, Type::B32, state, &[state, one])?;
        self.emit(
            Opcode::Setp(UNEQUAL),
            Type::U32,
            frame.register(dst),
            &[state, zero],
        )
    }
}
