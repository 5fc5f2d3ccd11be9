//! Faults in how a kernel's threads and blocks fill the card.

use gpu_common::model::Count::{self, *};

use super::change::{ALL_BLOCKS, Change, ISSUING, LONGEST_BLOCK};
use super::evidence::Evidence;
use super::part::Part;
use super::rule::Fault;
use crate::figures::{count, limits, percent, roughly};

/// A thread that runs fewer instructions than this is a short one.
const SHORT_THREAD: f64 = 100.0;
/// What a grid should have for each SM.
const BLOCKS_AN_SM: f64 = 4.0;

/// How many times the longest launch fills the card with blocks.
fn waves(kernel: &Evidence<'_>) -> f64 {
    let resident = kernel.occupancy().blocks() * kernel.card.multiprocessors;
    kernel.launch.blocks() / f64::from(resident.max(1))
}

/// The bytes of global memory that an average thread moves.
fn bytes_a_thread(kernel: &Evidence<'_>) -> f64 {
    let bytes = kernel.total.global_bytes + 4 * kernel.total.global_atomics;
    kernel.at_full_size(bytes) / (kernel.sum(Blocks) * f64::from(kernel.launch.threads))
}

fn has_many_short_threads(kernel: &Evidence<'_>) -> bool {
    kernel.thread_length() < SHORT_THREAD && waves(kernel) > 4.0
}

pub(super) fn idle_threads(kernel: &Evidence<'_>) -> Option<Fault> {
    let bytes = bytes_a_thread(kernel);
    // A thread with work is taken to move a word.
    let at_work = bytes / 4.0;
    (has_many_short_threads(kernel) && bytes < 1.0).then(|| Fault {
        kind: "idle-threads",
        message: format!(
            "`{}` starts about {} threads, and most of them end without touching memory.",
            kernel.name,
            roughly(kernel.launch.blocks() * f64::from(kernel.launch.threads))
        ),
        remedy: "Launch only as many threads as have work, and have each work out from its number which element is its own.",
        places: Vec::new(),
        change: Change::of(kernel).cut(1.0 - at_work, Part::WHOLE).times(&[Blocks], at_work),
    })
}

pub(super) fn short_threads(kernel: &Evidence<'_>) -> Option<Fault> {
    // A thread that moves more than four words has several elements already.
    let has_one_element = (1.0..=16.0).contains(&bytes_a_thread(kernel));
    (has_many_short_threads(kernel) && has_one_element).then(|| Fault {
        kind: "short-threads",
        message: format!(
            "`{}` starts about {} blocks whose threads run about {:.0} instructions each, so the time goes on starting and waiting.",
            kernel.name,
            roughly(kernel.launch.blocks()),
            kernel.thread_length()
        ),
        remedy: "Give each thread several elements, and load them all before using any. An int4 or a float4 moves four at once.",
        places: Vec::new(),
        change: with_four_elements_a_thread(kernel),
    })
}

/// A quarter as many blocks wait for their loads, and a quarter as many threads find their place.
/// That is taken to be half of a short thread's instructions.
pub(super) fn with_four_elements_a_thread(kernel: &Evidence<'_>) -> Change {
    let finding_its_place = (SHORT_THREAD / kernel.thread_length()).min(1.0) / 2.0;
    Change::of(kernel)
        .times(&[Blocks], 0.25)
        .times(&ALL_BLOCKS, 1.0 / 3.0)
        .times(&ISSUING, 1.0 - 0.75 * finding_its_place)
}

pub(super) fn occupancy(kernel: &Evidence<'_>) -> Option<Fault> {
    let occupancy = kernel.occupancy();
    (occupancy.fraction() <= 0.5 && waves(kernel) > 1.0).then(|| Fault {
        kind: "occupancy",
        message: format!(
            "`{}` has only {} of the warps that an SM, one of the card's processors, can hold, for want of {}. So too few can run while others wait.",
            kernel.name,
            percent(occupancy.fraction()),
            limits(&occupancy)
        ),
        remedy: "Try other block sizes, or take less of what runs out. The `occupancy` command shows what would fit.",
        places: Vec::new(),
        // More blocks then wait at once, if there are more.
        change: Change::of(kernel).times(&ALL_BLOCKS, occupancy.fraction().max(1.0 / waves(kernel))),
    })
}

pub(super) fn small_grid(kernel: &Evidence<'_>) -> Option<Fault> {
    let (blocks, sms) = (kernel.launch.blocks(), kernel.card.multiprocessors);
    let pieces = BLOCKS_AN_SM * f64::from(sms) / blocks;
    // No thread can be split into ones that are shorter than a short one.
    let pieces = pieces.min(kernel.thread_length() / SHORT_THREAD);
    (blocks < f64::from(sms) && pieces > 1.0).then(|| Fault {
        kind: "small-grid",
        message: format!(
            "`{}` has a grid of {}, on a card with {sms} processors, called SMs. A block runs on one SM, and the others stand idle.",
            kernel.name,
            count(blocks)
        ),
        remedy: "Split the work among more blocks: several for each SM.",
        places: Vec::new(),
        change: Change::of(kernel).times(&[Blocks], pieces).times(&LONGEST_BLOCK, 1.0 / pieces),
    })
}

pub(super) fn imbalance(kernel: &Evidence<'_>) -> Option<Fault> {
    const LONGEST_OF_ALL: [(Count, Count); 2] =
        [(WarmLongestNs, WarmBlocksNs), (ColdLongestNs, ColdBlocksNs)];
    let usual_ns = kernel.launch[ColdBlocksNs] / kernel.launch.blocks();
    (kernel.launch[ColdLongestNs] > 3.0 * usual_ns).then(|| Fault {
        kind: "imbalance",
        message: format!(
            "In `{}`, one block runs far longer than the rest, and the launch waits for it.",
            kernel.name
        ),
        remedy: "Share the work out more evenly, or cut it into smaller blocks.",
        places: Vec::new(),
        change: Change::of(kernel).edit(|launch| {
            for (longest, all) in LONGEST_OF_ALL {
                launch[longest] = launch[all] / launch.blocks();
            }
        }),
    })
}
