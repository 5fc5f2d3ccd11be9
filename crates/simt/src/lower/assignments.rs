//! Tells a trace where the user's variables are, and marks each assignment to one in registers.
//!
//! NVRTC gives every assignment a register of its own, which is written once. Where paths join, each
//! moves its value to a common register. The debug information counts that as a variable's if one
//! path brings that variable, as in `c ? x : 0`, so writes to it are never taken for assignments.

use std::collections::HashMap;
use std::ops::Range;

use ptx::{Declared, Function, Opcode, Shape};

use super::builder::Builder;
use super::frame::Frame;
use super::operands::{Cell, Role, count, visit_end, visit_op};
use super::rows::RowUse;
use crate::kernel::{Guard, Kernel, Named, Op, OpKind, Value};
use crate::memory::Name;

impl Builder<'_> {
    pub(super) fn name_registers(&mut self, frame: &Frame) {
        for it in &frame.function.register_variables {
            if let Some(index) = self.name(&it.name, it.shape.as_ref(), &it.declared, 0..0) {
                let registers = it.registers.iter().map(|&reg| frame.register(reg));
                self.holders.extend(registers.map(|value| (value, index)));
            }
        }
    }

    /// The function's frame begins at `start` in local memory.
    pub(super) fn name_locals(&mut self, function: &Function, start: u32) {
        for it in &function.locals {
            let bytes = start + it.offset..start + it.offset + it.size;
            self.name(&it.name, Some(&it.shape), &it.declared, bytes);
        }
    }

    fn name(
        &mut self,
        name: &str,
        shape: Option<&Shape>,
        declared: &Declared,
        bytes: Range<u32>,
    ) -> Option<usize> {
        (self.is_traced && self.places.is_users_file(declared.file?)).then(|| {
            self.kernel.named.push(Named {
                name: Name::variable(name, shape),
                function: declared.function.clone(),
                bytes,
            });
            self.kernel.named.len() - 1
        })
    }
}

/// Which registers hold which variables, and what is moved into each register.
struct Holders {
    /// By their last cells, those that are written once, each with its variable.
    own: HashMap<Cell, (Value, usize)>,
    writes: HashMap<Cell, u32>,
    moves: HashMap<Cell, Vec<Value>>,
}

impl Holders {
    fn new(kernel: &mut Kernel, rows: &[RowUse], all: &[(Value, usize)]) -> Self {
        let mut writes = count(kernel, rows, Role::Write);
        let given = (0..).zip(rows).filter(|(_, it)| **it == RowUse::Input);
        writes.extend(given.map(|(row, _)| (Value::narrow(row), 1)));
        let mut moves: HashMap<_, Vec<_>> = HashMap::new();
        for op in kernel.segments.iter().flat_map(|it| &it.ops) {
            if let Some((to, from)) = op.results().next().zip(moved(op)) {
                moves.entry(last_cell(to)).or_default().push(from);
            }
        }
        let own = all.iter().map(|&holder| (last_cell(holder.0), holder));
        let own = own
            .filter(|(cell, _)| writes.get(cell) == Some(&1))
            .collect();
        Self { own, writes, moves }
    }

    fn of(&self, value: Value) -> Option<(Value, usize)> {
        self.own.get(&last_cell(value)).copied()
    }

    /// Whether `op` only carries the variable on past a join, with the value that it had, or with none.
    fn only_carries(&self, op: &Op, variable: usize) -> bool {
        let is_old = |value: &Value| {
            !self.writes.contains_key(&last_cell(*value))
                || self.of(*value).is_some_and(|(_, it)| it == variable)
        };
        moved(op).is_some_and(|from| {
            let paths = self.moves.get(&last_cell(from)).filter(|it| it.len() > 1);
            is_old(&from) || paths.is_some_and(|it| it.iter().all(is_old))
        })
    }
}

fn last_cell(value: Value) -> Cell {
    value.cells().last().unwrap_or(value)
}

fn moved(op: &Op) -> Option<Value> {
    let compute = op
        .as_compute()
        .filter(|it| it.operation.opcode == Opcode::Mov)?;
    compute.sources().next()
}

/// Follows each write that completes one of `holders` with [`OpKind::Assigned`].
pub(super) fn mark(kernel: &mut Kernel, rows: &[RowUse], holders: &[(Value, usize)]) {
    let holders = Holders::new(kernel, rows, holders);
    let mark = |(value, variable), guard, place| Op {
        guard,
        kind: OpKind::Assigned(variable, value),
        place,
    };

    let mut after_ends = Vec::new();
    for segment in &mut kernel.segments {
        for mut op in std::mem::take(&mut segment.ops) {
            let mut assigned = Vec::new();
            visit_op(&mut op, &mut kernel.accesses, |value, role| {
                assigned.extend(holders.of(*value).filter(|_| role == Role::Write));
            });
            assigned.retain(|&(_, variable)| !holders.only_carries(&op, variable));
            let (guard, place) = (op.guard, op.place);
            segment.ops.push(op);
            segment
                .ops
                .extend(assigned.into_iter().map(|it| mark(it, guard, place)));
        }
        visit_end(&mut segment.end, |value, role| {
            let assigned = holders.of(*value).filter(|_| role == Role::Write);
            after_ends.extend(assigned.map(|it| {
                (
                    segment.successors[0],
                    mark(it, Guard::ALWAYS, segment.place),
                )
            }));
        });
    }
    for (next, op) in after_ends {
        kernel.segments[next as usize].ops.insert(0, op);
    }
}
