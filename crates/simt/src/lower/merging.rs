//! Finds the atomics of which a card's assembler makes one for the whole warp.
//!
//! `ptxas` merges sums, bounds and bits of integers, where it can tell that all lanes have one address.

use std::collections::HashSet;

use ptx::AtomicOp::{Add, And, Max, Min, Or, Xor};
use ptx::Special;

use super::flow::{Flow, Node};
use crate::kernel::{Input, Kernel, MemoryOp};

/// `rows` is how many the kernel has, before they are packed.
pub(super) fn mark_atomics(kernel: &mut Kernel, rows: usize) {
    if !kernel.accesses.iter().any(can_merge) {
        return;
    }
    let flow = Flow::of(kernel, rows);
    let by_lane = by_lane(kernel, &flow);
    for op in &mut kernel.accesses {
        op.usage.is_merged = can_merge(op) && !op.address.iter().any(|it| by_lane.contains(it));
    }
}

fn can_merge(op: &MemoryOp) -> bool {
    matches!(op.atomic(), Some(Add | Min | Max | And | Or | Xor)) && !op.ty.is_float()
}

/// The values that are made from a thread's index, or are read from an address that is.
fn by_lane(kernel: &Kernel, flow: &Flow) -> HashSet<Node> {
    let inputs = kernel.registers.inputs.iter();
    let indices = inputs.filter_map(|&(slot, input)| {
        let is_index = matches!(input, Input::Special(Special::Tid(_) | Special::LaneId));
        is_index.then_some(slot)
    });
    let loads = kernel.accesses.iter().flat_map(|op| {
        let results = op.results.iter();
        results.flat_map(|&result| op.address.map(|row| (row, result)))
    });
    flow.ahead(indices.collect(), loads)
}
