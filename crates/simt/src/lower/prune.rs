//! Removes the results that nothing reads, and the copies that only pass one on.

use std::collections::HashMap;

use ptx::Opcode;

use super::operands::{Cell, Role, count, visit_op};
use super::rows::RowUse;
use crate::kernel::{Compute, Guard, Kernel, MemoryOp, Op, OpKind, Purpose, Value};
use crate::registers::Class;

/// How many operations may lie between a result and the copy that it is merged with.
const FURTHEST_COPY: usize = 8;

type Counts = HashMap<Cell, u32>;

pub(super) fn prune(kernel: &mut Kernel, rows: &mut [RowUse]) {
    let mut reads = count(kernel, rows, Role::Read);
    remove_unread(kernel, &mut reads);
    for op in &mut kernel.accesses {
        let is_unread = |&row: &_| reads.get(&Value::narrow(row)).is_none_or(|&it| it == 0);
        if op.atomic().is_some() && op.purpose == Purpose::Plain && op.results.iter().all(is_unread)
        {
            op.results.clear();
        }
    }
    let writes = count(kernel, rows, Role::Write);
    let is_passing = |value: Value| {
        value
            .cells()
            .all(|cell| [&reads, &writes].map(|it| it.get(&cell)) == [Some(&1); 2])
    };
    for segment in &mut kernel.segments {
        merge_copies(&mut segment.ops, &mut kernel.accesses, is_passing);
    }
    for row in kernel
        .prologue
        .iter()
        .flat_map(Op::results)
        .flat_map(Value::rows)
    {
        RowUse::make_input(rows, row as usize);
    }
}

/// Removes arithmetic whose results nothing reads, last first so that whole chains go.
fn remove_unread(kernel: &mut Kernel, reads: &mut Counts) {
    for ops in kernel
        .segments
        .iter_mut()
        .rev()
        .map(|segment| &mut segment.ops)
        .chain([&mut kernel.prologue])
    {
        ops.reverse();
        ops.retain(|op| {
            let is_unread = |compute: &&Compute| {
                compute
                    .destinations()
                    .flat_map(Value::cells)
                    .all(|cell| reads.get(&cell).is_none_or(|&count| count == 0))
            };
            let Some(compute) = op.as_compute().filter(is_unread) else {
                return true;
            };
            compute
                .sources()
                .flat_map(Value::cells)
                .for_each(|cell| _ = reads.entry(cell).and_modify(|count| *count -= 1));
            false
        });
        ops.reverse();
    }
}

/// Turns `t = a + b; x = t`, which is how unoptimised code ends a loop, into `x = a + b`.
/// `is_passing` tells the values that are written once and read once.
fn merge_copies(ops: &mut Vec<Op>, accesses: &mut [MemoryOp], is_passing: impl Fn(Value) -> bool) {
    for op in std::mem::take(ops) {
        let copy = as_copy(&op).filter(|&(_, from)| is_passing(from));
        if copy
            .and_then(|copy| redirect(ops, accesses, copy))
            .is_none()
        {
            ops.push(op);
        }
    }
}

/// Where to and where from, if it copies a whole register in every lane.
fn as_copy(op: &Op) -> Option<(Value, Value)> {
    let compute = op
        .as_compute()
        .filter(|it| it.operation.opcode == Opcode::Mov)?;
    let (to, from) = (compute.destinations().next()?, compute.sources().next()?);
    let is_whole = op.guard == Guard::ALWAYS && to.class == from.class;
    (is_whole && to.class != Class::Predicate).then_some((to, from))
}

/// Has the operation that gives `from` give `to` instead, unless a later one uses `to`.
fn redirect(ops: &mut [Op], accesses: &mut [MemoryOp], (to, from): (Value, Value)) -> Option<()> {
    for op in ops.iter_mut().rev().take(FURTHEST_COPY) {
        if op.guard == Guard::ALWAYS
            && op.results().eq([from])
            && let OpKind::Compute(compute) = &mut op.kind
        {
            compute.slots.destinations[0] = to.slot;
            return Some(());
        }
        let mut is_in_use = false;
        visit_op(op, accesses, |value, _| {
            is_in_use |= value.rows().any(|row| to.rows().contains(&row))
        });
        if is_in_use {
            break;
        }
    }
    None
}
