//! Faults of a whole run, which no one kernel shows.

use gpu_common::model::{KernelEstimate, Term};
use grader::SimulatedRun;

use super::rule::Advice;
use crate::figures::{count, kernel_name};

/// A run within this many times the floor has little left to gain.
const NEAR_THE_FLOOR: f64 = 1.35;
const MANY_LAUNCHES: f64 = 8.0;

pub(super) fn launches(run: &SimulatedRun) -> Option<Advice> {
    let (launches, costs) = (kernel_launches(run), &run.card.launch);
    let each_ns = costs.host_ns.max(costs.gap_ns);
    (launches >= MANY_LAUNCHES).then(|| Advice {
        kind: "launches",
        message: format!("The run makes {} launches, and each costs about {:.0} µs however little it does.", count(launches), each_ns / 1e3),
        remedy: "Do more in each launch. Steps that one block can finish need only __syncthreads() between them.",
        places: Vec::new(),
        ms: launches * each_ns / 1e6,
    })
}

pub(super) fn passes(run: &SimulatedRun) -> Option<Advice> {
    // What a kernel with one launch asks of L2 is its blocks' rereading, which is no further pass.
    let moving = |kernel: &KernelEstimate| match kernel.launches > 1.0 {
        true => kernel.terms.ms(Term::Dram).max(kernel.terms.ms(Term::L2)),
        false => kernel.terms.ms(Term::Dram),
    };
    let moving: f64 = run.kernels.iter().map(|it| moving(&it.estimate)).sum();
    let times = moving / run.floor_ms;
    (kernel_launches(run) > 1.0 && times.is_finite() && times >= 1.8).then(|| Advice {
        kind: "passes",
        message: format!("Launch after launch goes back to global memory, which takes about {times:.0} times as long as moving the data once."),
        remedy: "Load a piece once, take it through several steps in shared memory or registers, and store it once.",
        places: Vec::new(),
        ms: moving - run.floor_ms,
    })
}

pub(super) fn copies(run: &SimulatedRun) -> Option<Advice> {
    let copies = run
        .kernels
        .iter()
        .filter(|it| it.counted.is_none() && it.longest.host_ms() == 0.0);
    let ms: f64 = copies.map(|it| it.estimate.ms).sum();
    (ms > run.ms / 4.0).then(|| Advice {
        kind: "copies",
        message: "Much of the time goes on copies and fills, outside any kernel.".to_owned(),
        remedy: "Keep data on the device, copy back only what the host needs, and clear only what is read before it is written.",
        places: Vec::new(),
        ms,
    })
}

pub(super) fn host_work(run: &SimulatedRun) -> Option<Advice> {
    let work = run.kernels.iter().find(|it| it.longest.host_ms() > 0.0)?;
    Some(Advice {
        kind: "host",
        message: "The host function does work of its own on the CPU, while the card waits."
            .to_owned(),
        remedy: "Leave whatever touches each element to a kernel.",
        places: Vec::new(),
        ms: work.estimate.ms,
    })
}

pub(super) fn is_near_the_floor(run: &SimulatedRun) -> bool {
    run.ms <= NEAR_THE_FLOOR * run.floor_ms
}

/// What to say when there is no fault to name.
pub(super) fn bound(run: &SimulatedRun) -> Advice {
    let longest = run
        .kernels
        .iter()
        .map(|it| &it.estimate)
        .max_by(|a, b| a.ms.total_cmp(&b.ms));
    let (kind, message, remedy) = match longest {
        _ if is_near_the_floor(run) => (
            "floor",
            "Moving the data: the run takes little more than the memory needs to move it once."
                .to_owned(),
            "There is little left to gain.",
        ),
        Some(kernel) => (
            "bound",
            format!(
                "No one fault stands out. `{}` takes longest, and is bound by {}.",
                kernel_name(&kernel.name),
                kernel.terms.ranked()[0].0
            ),
            "To go faster, look for a method that asks less of that.",
        ),
        None => (
            "bound",
            "Nothing was launched.".to_owned(),
            "Try a larger --case.",
        ),
    };
    Advice {
        kind,
        message,
        remedy,
        places: Vec::new(),
        ms: 0.0,
    }
}

fn kernel_launches(run: &SimulatedRun) -> f64 {
    let kernels = run.kernels.iter().filter(|it| it.counted.is_some());
    kernels.map(|it| it.estimate.launches).sum()
}
