//! Faults in how a kernel uses shared memory, barriers and a thread's own arrays.

use gpu_common::model::Count;

use super::change::Change;
use super::evidence::Evidence;
use super::part::Part;
use super::rule::Fault;
use crate::figures::{percent, ratio, roughly};

/// Code with up to this many accesses to shared memory for each barrier does little between them.
const SHORT_ROUND: f64 = 4.0;

pub(super) fn bank_conflicts(kernel: &Evidence<'_>) -> Option<Fault> {
    let (places, line) = kernel.worst(|it| it.bank_conflicts)?;
    let extra = ratio(line.bank_conflicts, line.shared_requests);
    let (conflicts, pass_ns) = (
        kernel.total.bank_conflicts,
        kernel.card.instructions.shared.busy_ns,
    );
    let extra_passes = Part {
        instructions: 0.0,
        passes: kernel.at_full_size(conflicts) * pass_ns / kernel.sum(Count::SharedNs),
        ..Part::of_accesses(kernel, conflicts, pass_ns)
    };
    (extra >= 0.5).then(|| Fault {
        kind: "bank-conflicts",
        message: format!("In `{}`, each access to shared memory here takes {} than it needs, as lanes want different words of one bank.", kernel.name, more_passes(extra)),
        remedy: if kernel.total.tensor_instructions > 0 {
            "A matrix is loaded eight rows at a time, 16 bytes of each. Pad each row of a tile by 16 bytes, or swizzle its pieces."
        } else {
            "Shared memory has 32 banks, each of which serves one word a pass, and word w is in bank w % 32. Have neighbouring threads use neighbouring words, or pad each row of a tile by one element."
        },
        places,
        change: Change::of(kernel).cut(1.0, extra_passes),
    })
}

/// A wide access needs several passes at best, so only the extra ones are told.
fn more_passes(extra: f64) -> String {
    match extra < 1.5 {
        true => "one pass more".to_owned(),
        false => format!("{extra:.0} passes more"),
    }
}

/// A tree or a scan that goes through shared memory, with a barrier for each round.
pub(super) fn barriers(kernel: &Evidence<'_>) -> Option<Fault> {
    let (line, worst) = kernel.worst_with_calls(|_| true, |it| it.barriers)?;
    // A call holds the whole of its rounds. A bare barrier has them on the lines around it.
    let rounds = if worst.shared_requests > 0 {
        worst
    } else {
        let lines = kernel.counted.lines.iter();
        let barriers = lines.filter(|it| it.charged_line() == line);
        let around = barriers.max_by_key(|it| it.counters.barriers)?.in_loop;
        kernel.lines(|it| {
            it.in_loop == around && it.counters.barriers + it.counters.shared_requests > 0
        })
    };
    let each = kernel.thread_length() * ratio(rounds.barriers, kernel.total.warp_instructions);
    // Two barriers that fence in a tile are needed, however often the loop around them goes round.
    let barriers_a_load = ratio(rounds.barriers, kernel.total.global_load_requests);
    let is_tree = each >= 4.0
        && barriers_a_load > 1.0
        && (0.25..=SHORT_ROUND).contains(&ratio(rounds.shared_requests, rounds.barriers));
    let part = Part::of(kernel, &rounds);
    is_tree.then(|| Fault {
        kind: "barriers",
        message: format!(
            "In `{}`, a warp stops here at a barrier after every {} instructions or so. These rounds are {} of the kernel's instructions.",
            kernel.name,
            roughly(ratio(rounds.warp_instructions, rounds.barriers)),
            percent(part.instructions)
        ),
        remedy: "The 32 lanes of a warp can exchange values with no barrier: by __shfl_up_sync and its kin, or by __ballot_sync and __popc if each has only a yes or a no. Do that first, and pass one value for each warp through shared memory.",
        places: kernel.place(line).into_iter().collect(),
        // A shuffle does for a store and a load, and one barrier in four is left.
        change: Change::of(kernel).cut(0.5, part).times(&[Count::BarrierNs], 1.0 - part.barriers / 2.0),
    })
}

pub(super) fn local_memory(kernel: &Evidence<'_>) -> Option<Fault> {
    let (places, _) = kernel.worst(|it| it.local_requests)?;
    let latency_ns = kernel.card.instructions.l1.latency_ns;
    let accesses = Part::of_accesses(kernel, kernel.total.local_requests, latency_ns);
    Some(Fault {
        kind: "local-memory",
        message: format!(
            "In `{}`, a thread's own variables are in local memory, which is as far away as global memory.",
            kernel.name
        ),
        remedy: "An array stays in registers only if it is small, and every index is known when compiling. Unroll the loop, or use shared memory.",
        places,
        change: Change::of(kernel).cut(1.0, accesses),
    })
}
