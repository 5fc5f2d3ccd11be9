//! Orders the segments so that lanes reconverge.
//!
//! A warp always runs its lowest-numbered segment. So the two arms of an `if` must come before the
//! code that joins them, and all of a loop before the code after it. Each loop also gets one last
//! segment, where the lanes that are done with an iteration wait for the rest.

use crate::kernel::{End, Kernel, Op, OpKind, Segment, SegmentId};

/// Joins, orders and renumbers the kernel's segments, dropping those that nothing reaches.
pub(super) fn arrange(kernel: &mut Kernel) {
    let reachable = reverse_postorder(kernel);
    join_chains(kernel, &reachable);
    let mut order = reverse_postorder(kernel);

    let mut rank = vec![u32::MAX; kernel.segments.len()];
    for (position, &id) in (0..).zip(&order) {
        rank[id as usize] = position;
    }
    // A segment sorts by the ranks of the loops around it, outermost first, and then by its own.
    let mut keys = vec![Vec::new(); kernel.segments.len()];
    let predecessors = predecessors(kernel, &order);
    for header in order.clone() {
        let body = loop_body(header, &predecessors, &rank);
        if body.is_empty() {
            continue;
        }
        body.iter()
            .for_each(|&id| keys[id as usize].push(rank[header as usize]));
        order.push(close_loop(kernel, header, &body));
        keys.push(keys[header as usize].clone());
        rank.push(u32::MAX);
    }
    keys.iter_mut()
        .zip(rank)
        .for_each(|(key, rank)| key.push(rank));
    order.sort_by_key(|&id| &keys[id as usize]);
    renumber(kernel, &order);
    mark_ways_to_barriers(kernel);
}

/// Marks the loops that read what other threads may change. A loop's segments follow one another.
pub(super) fn mark_polling_loops(kernel: &mut Kernel) {
    let mut last_poll = None;
    for (id, segment) in (0..).zip(&mut kernel.segments) {
        let is_poll = |op: &Op| matches!(op.kind, OpKind::Access(site) if kernel.accesses[site as usize].polls());
        if segment.ops.iter().any(is_poll) {
            last_poll = Some(id);
        }
        if let End::Repeat { polls } = &mut segment.end {
            *polls = last_poll >= Some(segment.successors[0]);
        }
    }
}

/// A subroutine is taken to return to one, as it may be called from anywhere.
fn mark_ways_to_barriers(kernel: &mut Kernel) {
    let mut pending: Vec<_> = (0..kernel.segments.len() as SegmentId).collect();
    let predecessors = predecessors(kernel, &pending);
    pending.retain(|&id| match &kernel.segment(id).end {
        End::Barrier(barrier) => barrier.threads.is_none(),
        end => matches!(end, End::Call(_) | End::Return(_)),
    });
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut kernel.segments[id as usize].reaches_barrier, true) {
            pending.extend(&predecessors[id as usize]);
        }
    }
}

fn roots(kernel: &Kernel) -> impl Iterator<Item = SegmentId> {
    std::iter::once(kernel.entry)
        .chain(kernel.subroutines.iter().map(|subroutine| subroutine.entry))
}

/// Subroutines come before the entry point, so lanes that return wait for those still inside.
fn reverse_postorder(kernel: &Kernel) -> Vec<SegmentId> {
    let mut seen = vec![false; kernel.segments.len()];
    let mut order = Vec::new();
    for root in roots(kernel) {
        seen[root as usize] = true;
        let mut path = vec![(root, kernel.segment(root).successors.iter())];
        while let Some((id, successors)) = path.last_mut() {
            if let Some(&next) = successors.find(|&&next| !seen[next as usize]) {
                seen[next as usize] = true;
                path.push((next, kernel.segment(next).successors.iter()));
            } else {
                order.push(*id);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

pub(super) fn predecessors(kernel: &Kernel, reachable: &[SegmentId]) -> Vec<Vec<SegmentId>> {
    let mut predecessors = vec![Vec::new(); kernel.segments.len()];
    for &id in reachable {
        for &next in &kernel.segment(id).successors {
            predecessors[next as usize].push(id);
        }
    }
    predecessors
}

/// Appends to each segment those that can only follow it.
fn join_chains(kernel: &mut Kernel, reachable: &[SegmentId]) {
    let predecessors = predecessors(kernel, reachable);
    for &id in reachable {
        while let Segment {
            end: End::Jump,
            successors,
            ..
        } = kernel.segment(id)
            && predecessors[successors[0] as usize].len() == 1
        {
            let next = successors[0] as usize;
            let next = std::mem::take(&mut kernel.segments[next]);
            let segment = &mut kernel.segments[id as usize];
            segment.ops.extend(next.ops);
            segment.instructions.extend(next.instructions);
            (segment.end, segment.successors) = (next.end, next.successors);
            (segment.place, segment.in_library) = (next.place, next.in_library);
        }
    }
}

/// The segments that lead back to `header`, itself included: none unless it begins a loop.
fn loop_body(header: SegmentId, predecessors: &[Vec<SegmentId>], rank: &[u32]) -> Vec<SegmentId> {
    let later_before = |id: SegmentId| {
        let all = predecessors[id as usize].iter().copied();
        all.filter(|&before| rank[before as usize] >= rank[header as usize])
    };
    let mut body = std::collections::BTreeSet::new();
    let mut pending: Vec<_> = later_before(header).collect();
    while let Some(id) = pending.pop() {
        if body.insert(id) {
            pending.extend(later_before(id));
        }
    }
    if !body.is_empty() {
        body.insert(header);
    }
    body.into_iter().collect()
}

/// Sends every jump back to `header` through one new segment, and returns that.
fn close_loop(kernel: &mut Kernel, header: SegmentId, body: &[SegmentId]) -> SegmentId {
    let last = kernel.segments.len() as SegmentId;
    let mut place = kernel.segment(header).place;
    for &id in body {
        let segment = &mut kernel.segments[id as usize];
        for next in segment
            .successors
            .iter_mut()
            .filter(|next| **next == header)
        {
            (*next, place) = (last, segment.place);
        }
    }
    kernel.segments.push(Segment {
        end: End::Repeat { polls: false },
        place,
        successors: vec![header],
        ..Segment::default()
    });
    last
}

fn renumber(kernel: &mut Kernel, order: &[SegmentId]) {
    let mut numbers = vec![0; kernel.segments.len()];
    for (number, &id) in (0..).zip(order) {
        numbers[id as usize] = number;
    }
    let mut old = std::mem::take(&mut kernel.segments);
    kernel.segments = order
        .iter()
        .map(|&id| std::mem::take(&mut old[id as usize]))
        .collect();
    let successors = kernel
        .segments
        .iter_mut()
        .flat_map(|segment| &mut segment.successors);
    let entries = kernel
        .subroutines
        .iter_mut()
        .map(|subroutine| &mut subroutine.entry);
    for id in successors.chain(entries).chain([&mut kernel.entry]) {
        *id = numbers[*id as usize];
    }
}
