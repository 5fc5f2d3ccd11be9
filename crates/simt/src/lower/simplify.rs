//! Saves the executor the arithmetic that need not be done each time.
//!
//! Half of unoptimised PTX is copies, and much of any kernel depends only on `threadIdx` and the
//! arguments. Accesses and branches are never touched, and counters go by the original instructions,
//! so nothing that observers see is changed.

use std::collections::{HashMap, HashSet};

use ptx::{Opcode, Special, Type};

use super::operands::{Cell, Role, count, visit_end, visit_op};
use super::rows::RowUse;
use crate::kernel::{End, FALSE, Guard, Input, Kernel, MemoryOp, Op, OpKind, Segment, TRUE, Value};
use crate::registers::{Class, Slot};

pub(super) fn simplify(kernel: &mut Kernel, rows: &[RowUse]) {
    let mut simplifier = Simplifier {
        writes: count(kernel, rows, Role::Write),
        invariant: invariant_inputs(kernel),
        invariant_copies: HashMap::new(),
        copies: HashMap::new(),
        versions: vec![0; rows.len()],
        prologue: Vec::new(),
    };
    for segment in &mut kernel.segments {
        simplifier.simplify_segment(segment, &mut kernel.accesses, rows);
    }
    kernel.prologue = simplifier.prologue;
}

/// Finds what a warp has the same in every block, from start to end.
pub(super) fn find_steady(kernel: &mut Kernel) {
    let mut steady = invariant_inputs(kernel);
    let results = kernel.prologue.iter().flat_map(Op::results);
    steady.extend(results.flat_map(Value::cells));
    for op in &mut kernel.accesses {
        let is_steady = op.pointing_cells().all(|cell| steady.contains(&cell));
        op.is_steady = is_steady;
    }
    kernel.registers.steady = steady;
}

struct Simplifier {
    writes: HashMap<Cell, u32>,
    /// The cells whose value is the same in every block, from start to end.
    invariant: HashSet<Cell>,
    /// For rows that always equal another, that one.
    invariant_copies: HashMap<Slot, Slot>,
    /// For rows that were copied in this segment, their source and its version then.
    copies: HashMap<Slot, (Slot, u32)>,
    /// How often each row has been written so far.
    versions: Vec<u32>,
    prologue: Vec<Op>,
}

impl Simplifier {
    fn simplify_segment(
        &mut self,
        segment: &mut Segment,
        accesses: &mut [MemoryOp],
        rows: &[RowUse],
    ) {
        self.copies.clear();
        for mut op in std::mem::take(&mut segment.ops) {
            visit_op(&mut op, accesses, |value, role| {
                self.visit(value, role, rows)
            });
            let copied = copied_rows(&op);
            if self.is_invariant(&op) {
                self.invariant.extend(op.results().flat_map(Value::cells));
                self.invariant_copies.extend(copied);
                self.prologue.push(op);
            } else {
                let overwritten: Vec<_> = op.results().flat_map(Value::rows).collect();
                let intact = copied
                    .into_iter()
                    .filter(|(_, source)| !overwritten.contains(source));
                self.copies.extend(
                    intact.map(|(copy, source)| (copy, (source, self.versions[source as usize]))),
                );
                segment.ops.push(op);
            }
        }
        visit_end(&mut segment.end, |value, role| {
            self.visit(value, role, rows)
        });
        branch_on_the_original(segment);
    }

    /// Reads the original rather than a copy, and forgets the copies that a write spoils.
    fn visit(&mut self, value: &mut Value, role: Role, rows: &[RowUse]) {
        if role == Role::Write {
            for row in value.rows() {
                self.copies.remove(&row);
                self.versions[row as usize] += 1;
            }
            return;
        }
        let Some(low) = value.rows().next().and_then(|row| self.original(row)) else {
            return;
        };
        let is_pair = matches!(
            rows[low as usize..],
            [RowUse::Low, RowUse::High, ..] | [RowUse::Input, RowUse::Input, ..]
        );
        if value.class == Class::Narrow || is_pair && self.original(value.slot + 1) == Some(low + 1)
        {
            value.slot = low;
        }
    }

    fn original(&self, row: Slot) -> Option<Slot> {
        let copy = self
            .copies
            .get(&row)
            .filter(|&&(source, version)| self.versions[source as usize] == version);
        copy.map(|&(source, _)| source)
            .or(self.invariant_copies.get(&row).copied())
    }

    fn is_invariant(&self, op: &Op) -> bool {
        let OpKind::Compute(compute) = &op.kind else {
            return false;
        };
        op.guard == Guard::ALWAYS
            && compute
                .sources()
                .flat_map(Value::cells)
                .all(|cell| self.invariant.contains(&cell))
            && compute
                .destinations()
                .flat_map(Value::cells)
                .all(|cell| self.writes[&cell] == 1)
    }
}

fn invariant_inputs(kernel: &Kernel) -> HashSet<Cell> {
    let inputs = kernel.registers.inputs.iter();
    let invariant = inputs
        .filter(|(_, input)| !matches!(input, Input::Special(Special::Ctaid(_) | Special::SmId)));
    let rows = invariant.flat_map(|&(slot, _)| Value::wide(slot).cells());
    rows.chain([TRUE, FALSE].map(Value::predicate)).collect()
}

/// If the operation only copies rows: each copy, with its source.
fn copied_rows(op: &Op) -> Vec<(Slot, Slot)> {
    let Some(compute) = op.as_compute().filter(|_| op.guard == Guard::ALWAYS) else {
        return Vec::new();
    };
    let ([first, second, ..], size) = (compute.slots.sources, compute.operation.ty.size());
    let sources = match compute.operation.opcode {
        Opcode::Mov if size == 4 => vec![first],
        Opcode::Mov | Opcode::Unpack(2) if size == 8 => vec![first, first + 1],
        Opcode::Pack(2) if size == 8 => vec![first, second],
        _ => Vec::new(),
    };
    compute
        .destinations()
        .flat_map(Value::rows)
        .zip(sources)
        .collect()
}

/// Turns `q = !p; if (q)`, which is how unoptimised code always branches, into `if (!p)`.
fn branch_on_the_original(segment: &mut Segment) {
    if let (End::Branch(guard), Some(last)) = (&mut segment.end, segment.ops.last())
        && let Some(not) = last.as_compute().filter(|_| last.guard == Guard::ALWAYS)
        && (not.operation.opcode, not.operation.ty) == (Opcode::Not, Type::Pred)
        && not.slots.destinations[0] == guard.predicate
        && not.slots.sources[0] != guard.predicate
    {
        *guard = Guard {
            predicate: not.slots.sources[0],
            flip: !guard.flip,
        };
    }
}
