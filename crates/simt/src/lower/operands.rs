//! Visits the registers that an operation or the end of a segment uses, to count them or move them.

use std::collections::HashMap;

use super::rows::RowUse;
use crate::kernel::{Cause, End, Kernel, MemoryOp, Op, OpKind, Value};
use crate::registers::{Class, Slot};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Read,
    Write,
}

/// Visits what is read, and then what is written.
pub(super) fn visit_op(
    op: &mut Op,
    accesses: &mut [MemoryOp],
    mut visit: impl FnMut(&mut Value, Role),
) {
    let mut each = |slot: &mut Slot, class, role| visit_slot(slot, class, role, &mut visit);
    each(&mut op.guard.predicate, Class::Predicate, Role::Read);
    match &mut op.kind {
        OpKind::Compute(compute) => {
            let sources = compute
                .slots
                .sources
                .iter_mut()
                .zip(compute.source_classes.into_iter().flatten());
            sources.for_each(|(slot, class)| each(slot, class, Role::Read));
            let results = compute
                .slots
                .destinations
                .iter_mut()
                .zip(compute.destination_classes.into_iter().flatten());
            results.for_each(|(slot, class)| each(slot, class, Role::Write));
        }
        OpKind::Access(site) => {
            let access = &mut accesses[*site as usize];
            let sources = access.address.iter_mut().chain(&mut access.values);
            sources.for_each(|slot| each(slot, Class::Narrow, Role::Read));
            for subscript in &mut access.spelling.subscripts {
                each(&mut subscript.scaled, Class::Narrow, Role::Read);
            }
            access
                .results
                .iter_mut()
                .for_each(|slot| each(slot, Class::Narrow, Role::Write));
        }
        OpKind::Task(task) => {
            task.sources
                .iter_mut()
                .for_each(|slot| each(slot, Class::Narrow, Role::Read));
            for &site in &task.sites {
                let access = &mut accesses[site as usize];
                let own = access
                    .address
                    .iter_mut()
                    .chain(&mut access.values)
                    .chain(&mut access.results);
                own.for_each(|slot| each(slot, Class::Narrow, Role::Write));
            }
            task.results
                .iter_mut()
                .for_each(|slot| each(slot, Class::Narrow, Role::Write));
        }
        OpKind::ActiveMask(slot) => each(slot, Class::Narrow, Role::Write),
        OpKind::Clock(slot) => each(slot, Class::Wide, Role::Write),
        OpKind::Undefined(undefined) => {
            let Value { slot, class } = &mut undefined.value;
            match &mut undefined.cause {
                Cause::Unset(_) => each(slot, *class, Role::Write),
                Cause::Division(divisor) => {
                    each(&mut divisor.slot, divisor.class, Role::Read);
                    each(slot, *class, Role::Read);
                }
            }
        }
        OpKind::Assigned(_, value) => each(&mut value.slot, value.class, Role::Read),
        OpKind::Fence(_) => {}
    }
}

/// Visits what is read, and then what is written.
pub(super) fn visit_end(end: &mut End, mut visit: impl FnMut(&mut Value, Role)) {
    let mut each = |slot: &mut Slot, class, role| visit_slot(slot, class, role, &mut visit);
    match end {
        End::Branch(guard) => each(&mut guard.predicate, Class::Predicate, Role::Read),
        End::Switch(slot) => each(slot, Class::Narrow, Role::Read),
        End::Call(slot) => each(slot, Class::Wide, Role::Read),
        End::Barrier(barrier) => {
            let sources = barrier.threads.iter_mut().chain([&mut barrier.id]);
            sources.for_each(|slot| each(slot, Class::Narrow, Role::Read));
            if let Some((_, vote, result)) = &mut barrier.reduction {
                each(&mut vote.predicate, Class::Predicate, Role::Read);
                each(&mut result.slot, result.class, Role::Write);
            }
        }
        End::Collective(collective) => {
            let sources = collective
                .sources
                .iter_mut()
                .chain([&mut collective.members]);
            sources.for_each(|slot| each(slot, Class::Narrow, Role::Read));
            each(&mut collective.vote.predicate, Class::Predicate, Role::Read);
            collective
                .result
                .iter_mut()
                .for_each(|slot| each(slot, Class::Narrow, Role::Write));
            collective
                .verdict
                .iter_mut()
                .for_each(|slot| each(slot, Class::Predicate, Role::Write));
        }
        End::Extern(call) => {
            let arguments = call.arguments.iter_mut().flat_map(|(rows, _)| rows);
            arguments.for_each(|slot| each(slot, Class::Narrow, Role::Read));
            call.results
                .iter_mut()
                .for_each(|slot| each(slot, Class::Narrow, Role::Write));
        }
        End::Jump
        | End::Repeat { .. }
        | End::Exit
        | End::Trap
        | End::Unsupported(_)
        | End::Return(_) => {}
    }
}

fn visit_slot(slot: &mut Slot, class: Class, role: Role, visit: &mut impl FnMut(&mut Value, Role)) {
    let mut value = Value { slot: *slot, class };
    visit(&mut value, role);
    *slot = value.slot;
}

/// A predicate or a single row.
pub(super) type Cell = Value;

/// How often each cell is read, or written. Those that subroutines share count once more.
pub(super) fn count(kernel: &mut Kernel, rows: &[RowUse], counted: Role) -> HashMap<Cell, u32> {
    let common = (0..).zip(rows).filter(|(_, row)| **row == RowUse::Common);
    let mut counts: HashMap<_, _> = common.map(|(row, _)| (Value::narrow(row), 1)).collect();
    let mut note = |value: &mut Value, role| {
        value
            .cells()
            .filter(|_| role == counted)
            .for_each(|cell| *counts.entry(cell).or_default() += 1);
    };
    for op in kernel
        .segments
        .iter_mut()
        .flat_map(|segment| &mut segment.ops)
        .chain(&mut kernel.prologue)
    {
        visit_op(op, &mut kernel.accesses, &mut note);
    }
    kernel
        .segments
        .iter_mut()
        .for_each(|segment| visit_end(&mut segment.end, &mut note));
    counts
}
