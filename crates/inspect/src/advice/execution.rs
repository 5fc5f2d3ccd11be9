//! Faults in what a warp's lanes do: they stand idle, or their arithmetic is slow.

use gpu_common::model::Count;

use super::change::{ALL_BLOCKS, Change};
use super::evidence::Evidence;
use super::part::Part;
use super::rule::Fault;

/// With fewer of its lanes at work than this, a warp is wasted.
const FULL_ENOUGH: f64 = 0.85;
const GOOD_BLOCK: u32 = 256;

/// The share of its warps' lanes that a block has threads for.
fn filled_lanes(kernel: &Evidence<'_>) -> f64 {
    f64::from(kernel.launch.threads) / f64::from(32 * kernel.launch.block().warps())
}

pub(super) fn block_size(kernel: &Evidence<'_>) -> Option<Fault> {
    let (threads, filled) = (kernel.launch.threads, filled_lanes(kernel));
    let fewer_blocks = f64::from(threads) / f64::from(GOOD_BLOCK);
    let busy_parts = Part {
        waiting: 0.0,
        ..Part::WHOLE
    };
    (filled < FULL_ENOUGH).then(|| Fault {
        kind: "block-size",
        message: format!(
            "`{}` has blocks of {threads}, so only {:.0} of a warp's 32 lanes are at work.",
            kernel.name,
            32.0 * filled
        ),
        remedy: "Make the block a multiple of 32 threads, such as 256.",
        places: Vec::new(),
        change: Change::of(kernel)
            .cut(1.0 - filled, busy_parts)
            .times(&[Count::Blocks], fewer_blocks)
            .times(&ALL_BLOCKS, fewer_blocks)
            .edit(|launch| launch.threads = GOOD_BLOCK),
    })
}

pub(super) fn divergence(kernel: &Evidence<'_>) -> Option<Fault> {
    let efficiency = kernel.total.simt_efficiency()?;
    let at_work = efficiency / filled_lanes(kernel);
    let (places, _) = kernel.worst(|it| it.divergent_branches)?;
    let busy_parts = Part {
        waiting: 0.0,
        barriers: 0.0,
        ..Part::WHOLE
    };
    (at_work < FULL_ENOUGH).then(|| Fault {
        kind: "divergence",
        message: format!(
            "In `{}`, this branch splits warps: on average only {:.0} of 32 lanes are at work.",
            kernel.name,
            32.0 * efficiency
        ),
        remedy: "A warp runs every path that any of its lanes takes. Give the work to neighbouring threads, so that whole warps go the same way.",
        places,
        change: Change::of(kernel).cut(1.0 - at_work, busy_parts),
    })
}

pub(super) fn slow_arithmetic(kernel: &Evidence<'_>) -> Option<Fault> {
    let (total, costs) = (kernel.total, &kernel.card.instructions);
    if total.double_instructions > total.special_function_instructions {
        let (places, _) = kernel.worst(|it| it.double_instructions)?;
        return Some(Fault {
            kind: "slow-arithmetic",
            message: format!(
                "In `{}`, this line computes in double precision.",
                kernel.name
            ),
            remedy: "A literal such as 0.5 is a double, and makes the sum around it one. Write 0.5f.",
            places,
            // The conversions to and from double go too.
            change: Change::of(kernel).times(&[Count::DoubleNs, Count::SpecialNs], 0.0),
        });
    }
    let (places, line) = kernel.worst(|it| it.special_function_instructions)?;
    let slow = line.special_function_instructions;
    // A division is many instructions and a sine few. So take no more than what the kernel issues
    // beyond the half of its PTX that is sure to remain.
    let issued_ns = kernel.sum(Count::IssueNs);
    let beyond_ns = issued_ns - kernel.sum(Count::Instructions) * costs.float.busy_ns / 2.0;
    let slow_ns = (kernel.at_full_size(slow) * costs.divide.busy_ns).min(beyond_ns.max(0.0));
    let part = Part {
        slow_instructions: Part::of(kernel, &line).slow_instructions,
        waiting: Part::of_accesses(kernel, slow, costs.divide.latency_ns).waiting,
        ..Part::default()
    };
    Some(Fault {
        kind: "slow-arithmetic",
        message: format!(
            "In `{}`, this line has a division, a remainder, a root or the like.",
            kernel.name
        ),
        remedy: "Each takes many instructions. Move it out of the loop, compare squares, or use a shift or a mask for a power of two.",
        places,
        change: Change::of(kernel)
            .cut(1.0, part)
            .times(&[Count::IssueNs], 1.0 - slow_ns / issued_ns),
    })
}
