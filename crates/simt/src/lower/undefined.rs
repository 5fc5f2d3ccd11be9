//! Marks the registers that may hold no real value: a variable that nothing has set, and the result
//! of a division by zero.

use std::collections::{HashMap, HashSet};

use ptx::{Opcode, Operand};

use super::builder::Builder;
use super::layout::predecessors;
use super::operands::{Role, visit_end, visit_op};
use crate::kernel::{Cause, Guard, Kernel, Op, OpKind, PlaceId, SegmentId, Undefined, Value};
use crate::registers::{Class, Slot};

impl Builder<'_> {
    /// Follows a division of integers with its mark.
    pub(super) fn mark_division(
        &mut self,
        compute: &ptx::Compute,
        value: Value,
        sources: &[Value],
    ) {
        let operation = compute.operation;
        if let (Opcode::Div | Opcode::Rem, &[_, Operand::Reg(_)], &[_, divisor]) =
            (operation.opcode, &compute.src[..], sources)
            && !operation.ty.is_float()
            && divisor != value
        {
            let cause = Cause::Division(divisor);
            self.push(OpKind::Undefined(Box::new(Undefined { value, cause })));
        }
    }
}

/// How one variable's register is used.
#[derive(Default)]
struct Uses {
    /// The segments that are sure to write it.
    writers: HashSet<SegmentId>,
    /// Those that read it before they write it, and where.
    readers: Vec<(SegmentId, PlaceId)>,
}

/// Starts the kernel with a mark for each of `variables` that some path reads before any write.
pub(super) fn mark_unset(kernel: &mut Kernel, variables: &[(Value, &str)]) {
    let rows = variables
        .iter()
        .filter(|(value, _)| value.class != Class::Predicate);
    let mut uses: HashMap<Slot, Uses> = rows
        .clone()
        .map(|(value, _)| (value.slot, Uses::default()))
        .collect();
    for (id, segment) in (0..).zip(&mut kernel.segments) {
        let mut note = |value: Value, role, place, is_certain| match (
            uses.get_mut(&value.slot)
                .filter(|_| value.class != Class::Predicate),
            role,
        ) {
            (Some(uses), Role::Write) if is_certain => _ = uses.writers.insert(id),
            (Some(uses), Role::Read) if !uses.writers.contains(&id) => {
                uses.readers.push((id, place))
            }
            _ => {}
        };
        for op in &mut segment.ops {
            let (place, is_certain) = (op.place, op.guard == Guard::ALWAYS);
            visit_op(op, &mut kernel.accesses, |value, role| {
                note(*value, role, place, is_certain)
            });
        }
        visit_end(&mut segment.end, |value, role| {
            note(*value, role, segment.place, true)
        });
    }

    let all: Vec<_> = (0..kernel.segments.len() as SegmentId).collect();
    let predecessors = predecessors(kernel, &all);
    let marks = rows.filter_map(|&(value, name)| {
        let place = uses
            .remove(&value.slot)?
            .early_read(kernel.entry, &predecessors)?;
        let cause = Cause::Unset(name.to_owned());
        Some(Op {
            guard: Guard::ALWAYS,
            place,
            kind: OpKind::Undefined(Box::new(Undefined { value, cause })),
        })
    });
    let marks: Vec<_> = marks.collect();
    kernel.segments[kernel.entry as usize]
        .ops
        .splice(..0, marks);
}

impl Uses {
    /// A read that a path from `entry` comes to without passing a write.
    fn early_read(self, entry: SegmentId, predecessors: &[Vec<SegmentId>]) -> Option<PlaceId> {
        let (mut pending, mut closed) = (self.readers, self.writers);
        while let Some((id, place)) = pending.pop() {
            if id == entry {
                return Some(place);
            }
            let open = predecessors[id as usize]
                .iter()
                .filter(|&&before| closed.insert(before));
            pending.extend(open.map(|&before| (before, place)));
        }
        None
    }
}
