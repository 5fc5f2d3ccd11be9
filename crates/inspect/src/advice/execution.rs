//! Faults in what a kernel's threads do, and in how they fill the card.

use gpu_common::Place;
use gpu_common::model::Term;

use super::memory::passes_through_l1;
use super::rule::{Advice, Evidence};
use crate::figures::{count, limits, percent, ratio, roughly};

/// The terms that grow with the instructions that are run.
const BUSY: [Term; 3] = [Term::Issue, Term::Shared, Term::Latency];
/// About how many plain instructions a division, a root or a double costs.
const SLOW_INSTRUCTION: u64 = 8;
/// A thread is long above the one count of instructions, and short below the other.
const LONG_THREAD: f64 = 1000.0;
const SHORT_THREAD: f64 = 100.0;

pub(super) fn divergence(kernel: &Evidence<'_>) -> Option<Advice> {
    let efficiency = kernel.total.simt_efficiency().filter(|&it| it < 0.85)?;
    let (name, threads, lanes) = (kernel.name, kernel.launch.threads, 32.0 * efficiency);
    let ms = (1.0 - efficiency) * kernel.ms(&BUSY);
    if f64::from(threads) < 0.85 * f64::from(32 * kernel.launch.block().warps()) {
        return Some(Advice {
            kind: "block-size",
            message: format!(
                "`{name}` has blocks of {threads}, so only {lanes:.0} of a warp's 32 lanes are at work."
            ),
            remedy: "Make the block a multiple of 32 threads, such as 256.",
            places: Vec::new(),
            ms,
        });
    }
    let (places, _) = kernel.worst(|it| it.divergent_branches)?;
    Some(Advice {
        kind: "divergence",
        message: format!(
            "In `{name}`, this branch splits warps: on average only {lanes:.0} of 32 lanes are at work."
        ),
        remedy: "A warp runs every path that any of its lanes takes. Give the work to neighbouring threads, so that whole warps go the same way.",
        places,
        ms,
    })
}

pub(super) fn slow_arithmetic(kernel: &Evidence<'_>) -> Option<Advice> {
    let (special, double) = (
        kernel.total.special_function_instructions,
        kernel.total.double_instructions,
    );
    let ((places, _), what, remedy) = if double > special {
        let remedy =
            "A literal such as 0.5 is a double, and makes the sum around it one. Write 0.5f.";
        (
            kernel.worst(|it| it.double_instructions)?,
            "computes in double precision",
            remedy,
        )
    } else {
        let remedy = "Each takes many instructions. Move it out of the loop, compare squares, or use a shift or a mask for a power of two.";
        (
            kernel.worst(|it| it.special_function_instructions)?,
            "has a division, a remainder, a root or the like",
            remedy,
        )
    };
    let slow = SLOW_INSTRUCTION * special.max(double);
    Some(Advice {
        kind: "slow-arithmetic",
        message: format!("In `{}`, this line {what}.", kernel.name),
        remedy,
        places,
        ms: ratio(slow, slow + kernel.total.warp_instructions) * kernel.ms(&[Term::Issue]),
    })
}

pub(super) fn long_threads(kernel: &Evidence<'_>) -> Option<Advice> {
    let length = Some(kernel.thread_length()).filter(|&it| it > LONG_THREAD)?;
    let total = kernel.total;
    let reads_alike = total.global_load_requests > total.shared_requests
        && ratio(total.global_load_sectors, total.global_load_requests) < 1.2
        && ratio(total.global_bytes, total.global_requests()) <= 16.0;
    let (alike, remedy) = match reads_alike {
        true => (
            ", and the lanes of a warp all go through the same data",
            "Do less work. Let a block's threads share out the data, list in shared memory the part that matters to the block, and loop over that alone.",
        ),
        false => (
            "",
            "Do less work. Look for a test that rules out many steps at once, and for work that threads or blocks repeat.",
        ),
    };
    Some(Advice {
        kind: "work",
        message: format!(
            "Each thread of `{}` runs about {} instructions{alike}.",
            kernel.name,
            roughly(length)
        ),
        remedy,
        places: busiest_loop(kernel).into_iter().collect(),
        ms: (1.0 - LONG_THREAD / length) * kernel.ms(&[Term::Issue, Term::Shared]),
    })
}

/// The head of the loop that goes round most often.
fn busiest_loop(kernel: &Evidence<'_>) -> Option<Place> {
    let lines = kernel
        .counted
        .lines
        .iter()
        .map(|it| (kernel.source.place(&it.file, it.line), it.counters.branches));
    let is_loop = |text: &str| {
        matches!(
            text.split('(').next().map(str::trim),
            Some("for" | "while" | "} while")
        )
    };
    let loops = lines.filter(|(place, _)| is_loop(&place.text));
    loops
        .max_by_key(|(_, branches)| *branches)
        .map(|(place, _)| place)
}

pub(super) fn short_threads(kernel: &Evidence<'_>) -> Option<Advice> {
    let (length, blocks) = (kernel.thread_length(), kernel.launch.blocks());
    (length < SHORT_THREAD && blocks > 4.0 * resident_blocks(kernel)).then(|| Advice {
        kind: "short-threads",
        message: format!("`{}` starts about {} blocks whose threads run about {length:.0} instructions each, so the time goes on starting and waiting.", kernel.name, roughly(blocks)),
        remedy: "Give each thread several elements, and load them all before using any. An int4 or a float4 moves four at once.",
        places: Vec::new(),
        ms: kernel.ms(&[Term::Launch, Term::Latency]) - kernel.ms(&[Term::Dram, Term::L2, Term::Shared, Term::Atomics]),
    })
}

pub(super) fn barriers(kernel: &Evidence<'_>) -> Option<Advice> {
    let (places, _) = kernel.worst(|it| it.barriers)?;
    let each =
        kernel.thread_length() * ratio(kernel.total.barriers, kernel.total.warp_instructions);
    (each >= 4.0).then(|| Advice {
        kind: "barriers",
        message: format!("In `{}`, each warp stops at about {} barriers, and waits there for the slowest of its block.", kernel.name, count(each)),
        remedy: "Do more between barriers: give a thread several elements, and use shuffles for the steps within a warp.",
        places,
        // Barriers share the blame for waiting with the memory accesses between them.
        ms: ratio(kernel.total.barriers, passes_through_l1(kernel.total)) * kernel.ms(&[Term::Latency]) / 2.0,
    })
}

pub(super) fn occupancy(kernel: &Evidence<'_>) -> Option<Advice> {
    let occupancy = kernel.card.card().sm.occupancy(kernel.launch.block());
    (occupancy.fraction() <= 0.5 && kernel.launch.blocks() > resident_blocks(kernel)).then(|| Advice {
        kind: "occupancy",
        message: format!("`{}` fills {} of an SM's warp slots, for want of {}, so too few warps can run while others wait.", kernel.name, percent(occupancy.fraction()), limits(&occupancy)),
        remedy: "Try other block sizes, or take less of what runs out. The `occupancy` command shows what would fit.",
        places: Vec::new(),
        ms: (1.0 - occupancy.fraction()) * (kernel.ms(&[Term::Latency]) - kernel.ms(&[Term::Issue, Term::Dram]) / 2.0),
    })
}

pub(super) fn idle_card(kernel: &Evidence<'_>) -> Option<Advice> {
    let (name, blocks, sms) = (
        kernel.name,
        kernel.launch.blocks(),
        kernel.card.multiprocessors,
    );
    let longest = kernel.ms(&[Term::LongestBlock]);
    if blocks < f64::from(sms) {
        return Some(Advice {
            kind: "small-grid",
            message: format!(
                "`{name}` has a grid of {}, on a card with {sms} SMs. A block runs on one SM, and the others stand idle.",
                count(blocks)
            ),
            remedy: "Split the work among more blocks: several for each SM.",
            places: Vec::new(),
            ms: (1.0 - blocks / f64::from(sms)) * longest.max(kernel.ms(&BUSY)),
        });
    }
    let usual = kernel.ms(&[Term::Latency, Term::Issue, Term::Dram, Term::L2]);
    (longest > 2.0 * usual).then(|| Advice {
        kind: "imbalance",
        message: format!(
            "In `{name}`, one block runs far longer than the rest, and the launch waits for it."
        ),
        remedy: "Share the work out more evenly, or cut it into smaller blocks.",
        places: Vec::new(),
        ms: longest - usual,
    })
}

/// The blocks that the card holds at once.
fn resident_blocks(kernel: &Evidence<'_>) -> f64 {
    f64::from(
        kernel
            .card
            .card()
            .sm
            .occupancy(kernel.launch.block())
            .blocks()
            * kernel.card.multiprocessors,
    )
}
