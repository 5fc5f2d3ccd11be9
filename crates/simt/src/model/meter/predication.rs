//! Finds the `if`s that the assembler makes no branch of.
//!
//! It guards each instruction of a short body with a predicate instead. A warp then pays for the
//! body even when none of its lanes goes there, and issues no branch.

use ptx::Space;

use super::super::CardProfile;
use super::steps::Recipe;
use crate::kernel::{End, Kernel, OpKind, Segment, SegmentId};

/// The longest bodies that `ptxas` 13 predicates, for capabilities 7.5 and 9.0 alike. It goes further
/// for a global load, which it can then start early.
const MOST_SLOTS: f64 = 8.0;
const MOST_SLOTS_WITH_LOAD: f64 = 20.0;

/// The recipe of each of a kernel's segments.
pub(super) fn recipes(card: &CardProfile, kernel: &Kernel) -> Vec<Recipe> {
    let recipe = |segment: &Segment| Recipe::new(card, kernel, &segment.ops, &segment.end);
    let mut recipes: Vec<Recipe> = kernel.segments.iter().map(recipe).collect();
    let mut ways_in = vec![0; kernel.segments.len()];
    for &next in kernel.segments.iter().flat_map(|it| &it.successors) {
        ways_in[next as usize] += 1;
    }
    for (head, segment) in kernel.segments.iter().enumerate() {
        let bodies = bodies(kernel, segment);
        let is_predicated = |&id: &SegmentId| {
            let most = most_slots(kernel, kernel.segment(id));
            ways_in[id as usize] == 1 && recipes[id as usize].slots() <= most
        };
        if !bodies.is_empty() && bodies.iter().all(is_predicated) {
            recipes[head].drop_branch(card);
            for &id in bodies {
                let [head, body] = recipes
                    .get_disjoint_mut([head, id as usize])
                    .expect("a head ends in a branch, and a body does not");
                head.absorb(card, body);
            }
        }
    }
    recipes
}

/// If `head` ends in an `if`, with or without an `else`, whose arms are straight code: those arms.
fn bodies<'a>(kernel: &Kernel, head: &'a Segment) -> &'a [SegmentId] {
    let (End::Branch(_), &[first, second]) = (&head.end, &head.successors[..]) else {
        return &[];
    };
    let after = |id: SegmentId| {
        let arm = kernel.segment(id);
        matches!(arm.end, End::Jump).then(|| arm.successors[0])
    };
    match (after(first), after(second)) {
        (Some(join), _) if join == second => &head.successors[..1],
        (_, Some(join)) if join == first => &head.successors[1..],
        (Some(one), Some(other)) if one == other => &head.successors,
        _ => &[],
    }
}

fn most_slots(kernel: &Kernel, body: &Segment) -> f64 {
    let loads = body.ops.iter().any(|op| match op.kind {
        OpKind::Access(site) => {
            let access = kernel.access(site);
            access.space == Space::Global && !access.writes()
        }
        _ => false,
    });
    if loads {
        MOST_SLOTS_WITH_LOAD
    } else {
        MOST_SLOTS
    }
}
