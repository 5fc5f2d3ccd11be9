//! Works out each access's [`Usage`](crate::kernel::Usage), by which the race check knows an idiom.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use ptx::{AtomicOp, Ordering, Special};

use super::flow::{Effect, Flow, Node};
use crate::kernel::{End, Input, Kernel, MemoryOp, OpKind, SegmentId, Site};

const USES: [Effect; 3] = [Effect::Decides, Effect::Bounds, Effect::Lasts];

/// `rows` is how many the kernel has, before they are packed.
pub(super) fn describe_accesses(kernel: &mut Kernel, rows: usize) {
    let flow = Flow::of(kernel, rows);
    let all = 0..kernel.segments.len() as SegmentId;
    let behind = |effects: &[Effect]| flow.behind(flow.having(effects, all.clone()), ..);
    let (decisive, bounds) = (behind(&[Effect::Decides]), behind(&[Effect::Bounds]));
    let kept = behind(&[Effect::Lasts, Effect::Waits]);
    let mut position = (0, 0);
    for id in all {
        let sites = sites(kernel, id..=id);
        if !sites.is_empty() {
            let used = flow.behind(flow.having(&USES, [id]), id..=id);
            for &site in &sites {
                let op = &mut kernel.accesses[site as usize];
                position.1 += 1;
                op.usage.position = position;
                op.usage.is_kept = feeds(op, &kept);
                op.usage.is_bound = feeds(op, &bounds);
                op.usage.is_always_used = feeds(op, &used);
            }
            mark_updates(kernel, &sites);
        }
        match kernel.segment(id).end {
            End::Barrier(_) => position.0 += 1,
            End::Repeat { polls: true } => {
                mark_waits(kernel, &flow, kernel.segment(id).successors[0]..=id)
            }
            _ => {}
        }
    }
    mark_guesses(kernel, &flow);
    kernel.signals = signals(kernel);
    kernel.ignores_index = ignores_index(kernel, [&decisive, &kept]);
}

/// The accesses in some segments, leaving out those of plain local variables.
fn sites(kernel: &Kernel, segments: RangeInclusive<SegmentId>) -> Vec<Site> {
    let ops = segments.flat_map(|id| &kernel.segment(id).ops);
    let sites = ops.filter_map(|op| match op.kind {
        OpKind::Access(site) if kernel.access(site).local_word.is_none() => Some(site),
        _ => None,
    });
    sites.collect()
}

fn feeds(op: &MemoryOp, nodes: &HashSet<Node>) -> bool {
    op.results.iter().any(|row| nodes.contains(row))
}

/// Pairs each store with the load of the same address before it.
fn mark_updates(kernel: &mut Kernel, sites: &[Site]) {
    let mut loads = HashMap::new();
    for &site in sites {
        let op = kernel.access(site);
        if !op.writes() {
            loads.insert((op.address, op.offset), site);
        } else if let Some(load) = loads
            .remove(&(op.address, op.offset))
            .filter(|_| op.atomic().is_none())
        {
            for half in [load, site] {
                kernel.accesses[half as usize].usage.is_update = true;
            }
        }
    }
}

/// A loop waits on a read that ends it, or on one that it makes of one place again and again to
/// decide something.
fn mark_waits(kernel: &mut Kernel, flow: &Flow, body: RangeInclusive<SegmentId>) {
    let leaves = |&id: &SegmentId| {
        kernel
            .segment(id)
            .successors
            .iter()
            .any(|next| !body.contains(next))
    };
    let ending = flow.behind(
        flow.having(&[Effect::Decides], body.clone().filter(leaves)),
        body.clone(),
    );
    let deciding = flow.behind(flow.having(&[Effect::Decides], body.clone()), body.clone());
    for site in sites(kernel, body.clone()) {
        let op = &mut kernel.accesses[site as usize];
        op.usage.is_awaited |= op.is_strong()
            && (feeds(op, &ending)
                || feeds(op, &deciding) && !flow.varies(&op.address, body.clone()));
    }
}

fn mark_guesses(kernel: &mut Kernel, flow: &Flow) {
    let retried = kernel
        .accesses
        .iter()
        .filter(|op| op.atomic() == Some(AtomicOp::Cas) && op.usage.is_awaited);
    let expected = retried.flat_map(|op| &op.values[op.values.len() / 2..]);
    let guesses = flow.behind(expected.copied().collect(), ..);
    for op in &mut kernel.accesses {
        op.usage.is_guess = feeds(op, &guesses);
    }
}

fn signals(kernel: &Kernel) -> bool {
    let mut ops = kernel.segments.iter().flat_map(|segment| &segment.ops);
    ops.any(|op| matches!(op.kind, OpKind::Fence(_)))
        || kernel
            .accesses
            .iter()
            .any(|op| matches!(op.ordering, Ordering::Release | Ordering::AcqRel))
}

/// `effective` are the values that make any difference.
fn ignores_index(kernel: &Kernel, effective: [&HashSet<Node>; 2]) -> bool {
    let tells_threads_apart = |&(slot, input): &(Node, Input)| match input {
        Input::Special(Special::Ntid(_) | Special::Nctaid(_))
        | Input::Constant(_)
        | Input::Argument { .. } => false,
        Input::Special(_) | Input::ByLane(_) => effective.iter().any(|nodes| nodes.contains(&slot)),
    };
    !kernel.registers.inputs.iter().any(tells_threads_apart)
        && kernel.accesses.iter().all(|op| !op.is_strong())
        && kernel
            .accesses
            .iter()
            .any(|op| op.writes() && op.local_word.is_none())
}
