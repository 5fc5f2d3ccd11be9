//! Faults of long loops, in which threads or blocks do what others do too.

use gpu_common::Counters;
use gpu_common::model::Count;

use super::change::{Change, L2_READS, LONGEST_BLOCK};
use super::evidence::Evidence;
use super::loops::Loops;
use super::part::{Part, load_latency_ns};
use super::rule::Fault;
use crate::figures::{percent, ratio, roughly};

/// A value that lanes load more times than this is worth keeping in a register.
const MANY_LOADS: f64 = 32.0;
/// A thread that writes more than about one float4 has several outputs already.
const FEW_OUTPUT_BYTES: f64 = 24.0;

/// Whether all the lanes of a warp load the same element.
fn loads_alike(code: &Counters) -> bool {
    code.global_load_requests > 0
        && ratio(code.global_load_sectors, code.global_load_requests) < 1.2
        && ratio(code.global_bytes, code.global_requests()) <= 16.0
}

fn loads_apart(code: &Counters) -> bool {
    code.global_load_requests > 0 && !loads_alike(code)
}

/// Whether most of what a block reads is read by most other blocks too.
fn blocks_read_alike(kernel: &Evidence<'_>) -> bool {
    kernel.sum(Count::CommonSectors) > kernel.sum(Count::L2ReadSectors) / 2.0
}

/// A quarter as many blocks do the `repeated` part, and each does four times as much of the rest.
fn with_four_times_the_output(kernel: &Evidence<'_>, repeated: Part) -> Change {
    Change::of(kernel)
        .cut(0.75, repeated)
        .times(&[Count::Blocks], 0.25)
        .times(&LONGEST_BLOCK, 4.0)
}

/// Every thread tests every element.
pub(super) fn same_for_every_thread(kernel: &Evidence<'_>) -> Option<Fault> {
    let loops = Loops::of(kernel, loads_alike).filter(|_| blocks_read_alike(kernel))?;
    let is_alone = Loops::of(kernel, loads_apart).is_none() && kernel.total.barriers == 0;
    // One line's branch makes the loop, so a second one is a test that may rule an element out.
    let branching = kernel
        .counted
        .sum_by(|it| (loops.hold(it) && it.counters.branches > 0).then(|| it.own_line()));
    let (place, _) = loops.worst(|it| it.global_load_requests)?;
    (is_alone && branching.len() > 1).then(|| Fault {
        kind: "work",
        message: format!(
            "Each thread of `{}` runs about {} instructions, and the lanes of a warp all go through the same data.",
            kernel.name,
            roughly(kernel.thread_length())
        ),
        remedy: "If most of it does not matter to a block, let the block's threads share out the data, list in shared memory the part that does, and loop over that alone.",
        places: vec![place],
        // A warp then tests 32 elements at once.
        change: Change::of(kernel).cut(31.0 / 32.0, Part::of(kernel, &loops.total())),
    })
}

/// The threads of a block share out the elements, but every block goes through them all.
pub(super) fn same_for_every_block(kernel: &Evidence<'_>) -> Option<Fault> {
    // A loop of barriers that loads nothing is taken to be a scan or a sum of what the other loads.
    let is_sweep = |it: &Counters| loads_apart(it) || (it.barriers > 0 && !loads_alike(it));
    let loops = Loops::of(kernel, is_sweep)
        .filter(|_| blocks_read_alike(kernel))?
        .without(loads_alike);
    let (busiest, share) = loops.worst(|it| it.warp_instructions)?;
    let (load, _) = loops.worst(|it| it.global_load_sectors)?;
    let part = Part::of(kernel, &loops.total());
    Some(Fault {
        kind: "repeated",
        message: format!(
            "About {} blocks of `{}` all go through the same data, in a loop that is {} of the kernel's instructions. Its busiest line, with all that it calls, is {}.",
            roughly(kernel.launch.blocks()),
            kernel.name,
            percent(part.instructions),
            percent(share)
        ),
        remedy: "Give a block four times as much of the output, such as a tile twice as wide and high, so that a quarter as many blocks repeat the loop. Or have a first kernel sort the data by the blocks that need it.",
        places: vec![busiest, load],
        change: with_four_times_the_output(kernel, part).times(&L2_READS, 0.25),
    })
}

/// Threads with few outputs load what their neighbours load too.
pub(super) fn reloads(kernel: &Evidence<'_>) -> Option<Fault> {
    let loops = Loops::of(kernel, |it| {
        let is_shared_out = it.shared_requests > 0 && loads_apart(it);
        it.global_load_requests > 0 && !is_shared_out && it.simt_efficiency() > Some(0.5)
    })?;
    let Counters {
        global_load_requests: loads,
        shared_requests,
        ..
    } = loops.total();
    // A request loads a word for each of 32 lanes, and a sector holds eight.
    let times = 32.0 * kernel.at_full_size(loads) / (8.0 * kernel.sum(Count::ReadSectors)).max(1.0);
    let (place, _) = loops.worst(|it| it.global_load_requests)?;
    let mut part = Part::of_accesses(kernel, loads + shared_requests, load_latency_ns(kernel));
    // Each load has an address that goes with it.
    part.instructions *= 2.0;
    let threads = kernel.sum(Count::Blocks) * f64::from(kernel.launch.threads);
    let has_few_outputs = 32.0 * kernel.sum(Count::L2WriteSectors) / threads <= FEW_OUTPUT_BYTES;
    (times > MANY_LOADS && has_few_outputs).then(|| Fault {
        kind: "reuse",
        message: format!(
            "In `{}`, neighbouring threads load the same values in this loop, and each has few outputs to use a value for.",
            kernel.name
        ),
        remedy: "Give each thread four times as many outputs, side by side and kept in registers. Load a value once, and use it for them all.",
        places: vec![place],
        change: with_four_times_the_output(kernel, part),
    })
}
