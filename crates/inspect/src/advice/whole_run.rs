//! Faults of a whole run, which no one kernel shows.

use gpu_common::model::Count::*;
use gpu_common::model::Demand;
use grader::SimulatedRun;

use super::change::Change;
use super::rule::Fault;
use crate::figures::count;

const LINE_BYTES: f64 = 128.0;
const MANY_LAUNCHES: f64 = 8.0;

fn is_kernel(launch: &Demand) -> bool {
    launch.threads > 0
}

fn kernel_launches(run: &SimulatedRun) -> f64 {
    let kernels = run.demands.iter().filter(|it| is_kernel(it));
    kernels.map(|it| it.repeats).sum()
}

pub(super) fn launches(run: &SimulatedRun) -> Option<Fault> {
    let (launches, costs) = (kernel_launches(run), &run.card.launch);
    let each_ns = costs.host_ns.max(costs.gap_ns);
    let sms = f64::from(run.card.multiprocessors);
    // Only launches that leave the card idle are worth joining.
    let is_small =
        move |launch: &Demand| is_kernel(launch) && launch.blocks() < MANY_LAUNCHES * sms;
    (launches >= MANY_LAUNCHES).then(|| Fault {
        kind: "launches",
        message: format!("The run makes {} launches, and each costs about {:.0} µs however little it does.", count(launches), each_ns / 1e3),
        remedy: "Do more in each launch. Steps that one block can finish need only __syncthreads() between them.",
        places: Vec::new(),
        change: Change::to(is_small).edit(|launch| {
            launch.repeats /= MANY_LAUNCHES;
            launch.scale(MANY_LAUNCHES);
        }),
    })
}

pub(super) fn passes(run: &SimulatedRun) -> Option<Fault> {
    let kernels = run.demands.iter().filter(|it| is_kernel(it));
    let lines: f64 = kernels
        .map(|it| it.repeats * (it[ReadLines] + it[WrittenLines]))
        .sum();
    let moving = run.card.streaming_ms(lines * LINE_BYTES);
    let times = moving / run.floor.memory_ms;
    let matters = times.is_finite() && times >= 1.8 && moving >= run.ms / 5.0;
    (kernel_launches(run) > 1.0 && matters).then(|| Fault {
        kind: "passes",
        message: format!("Launch after launch goes back to global memory, which takes about {times:.0} times as long as moving the data once."),
        remedy: "Load a piece once, take it through several steps in shared memory or registers, and store it once.",
        places: Vec::new(),
        // Fewer launches are left to move data, and they do all of the arithmetic.
        change: Change::to(is_kernel)
            .edit(move |launch| launch.repeats /= times)
            .times(&[IssueNs, LogicNs, SpecialNs, DoubleNs, TensorNs, BarrierNs], times),
    })
}

pub(super) fn copies(run: &SimulatedRun) -> Option<Fault> {
    let is_copy = |it: &Demand| !is_kernel(it) && it[TouchedLines] + it[BusBytes] > 0.0;
    let copies = run.kernels.iter().filter(|it| is_copy(&it.longest));
    let ms: f64 = copies.map(|it| it.estimate.ms).sum();
    (ms > run.ms / 4.0).then(|| Fault {
        kind: "copies",
        message: "Much of the time goes on copies and fills, outside any kernel.".to_owned(),
        remedy: "Keep data on the device, copy back only what the host needs, and clear only what is read before it is written.",
        places: Vec::new(),
        change: Change::to(is_copy).edit(|copy| copy.repeats = 0.0),
    })
}

pub(super) fn host_work(run: &SimulatedRun) -> Option<Fault> {
    let is_host_work = |it: &Demand| it.host_ms() > 0.0;
    run.demands.iter().any(is_host_work).then(|| Fault {
        kind: "host",
        message: "The host function does work of its own on the CPU, while the card waits."
            .to_owned(),
        remedy: "Leave whatever touches each element to a kernel.",
        places: Vec::new(),
        change: Change::to(is_host_work).times(&[HostNs], 0.0),
    })
}
