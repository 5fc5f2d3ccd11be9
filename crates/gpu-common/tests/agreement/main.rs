//! Compares the simulator with results recorded on a real card. `docs/contributor/agreement.md` has the method.

mod corpus;
mod fixture;
mod inputs;
mod record;
mod textures;
mod tolerance;

use std::fs;

use corpus::Build;
use fixture::Fixture;
use gpu_common::{Device, Simulation};

/// The files of `kernels/`.
const TOPICS: [&str; 15] = [
    "integer", "bits", "float", "convert", "maths", "memory", "warp", "atomics", "control",
    "narrow", "mma", "wmma", "copies", "groups", "textures",
];

#[test]
fn optimised_kernels_agree_with_the_card() {
    compare(Build::Optimised);
}

#[test]
fn debug_kernels_agree_with_the_card_and_raise_no_finding() {
    compare(Build::Debug);
}

fn compare(build: Build) {
    let mut failures = Vec::new();
    for topic in TOPICS {
        let (fixture, kernels) = (
            Fixture::read(topic, build),
            corpus::run(&build.simulator(), topic, build),
        );
        assert_eq!(
            kernels.len(),
            fixture.kernels(),
            "{topic}.cu has lost or gained a kernel"
        );
        for (kernel, columns) in kernels {
            failures.extend(
                fixture
                    .disagreements(&kernel, &columns)
                    .into_iter()
                    .map(|index| match columns[index].note.line {
                        0 => format!("{topic}.cu: what {kernel} leaves in its scratch"),
                        line => format!("{topic}.cu:{line}: column {index} of {kernel}"),
                    }),
            );
        }
    }
    assert!(
        failures.is_empty(),
        "these differ from the card:\n{}",
        failures.join("\n")
    );
}

#[test]
fn printf_writes_what_the_card_wrote() {
    let recorded = fs::read_to_string(corpus::path("fixtures/printed.txt")).unwrap();
    for build in Build::BOTH {
        let simulator = build.simulator();
        corpus::print(&simulator, build);
        assert_eq!(simulator.take_output(), recorded);
    }
}

#[test]
fn sectors_and_bank_conflicts_equal_nsight_computes() {
    let simulator = Device::simulator(Simulation::COUNTED);
    let kernels = corpus::run_counted(&simulator);
    let mut ours = Vec::new();
    for (kernel, profile) in kernels.iter().zip(simulator.take_profiles()) {
        let total = profile.total;
        ours.extend(
            [
                (
                    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared",
                    total.bank_conflicts,
                ),
                (
                    "l1tex__t_requests_pipe_lsu_mem_global_op_ld",
                    total.global_load_requests,
                ),
                (
                    "l1tex__t_requests_pipe_lsu_mem_global_op_st",
                    total.global_store_requests,
                ),
                (
                    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld",
                    total.global_load_sectors,
                ),
                (
                    "l1tex__t_sectors_pipe_lsu_mem_global_op_st",
                    total.global_store_sectors,
                ),
            ]
            .map(|(metric, count)| format!("{kernel} {metric}.sum {count}")),
        );
    }
    let recorded = fs::read_to_string(corpus::path("fixtures/nsight.txt")).unwrap();
    let mut theirs: Vec<_> = recorded.lines().collect();
    ours.sort();
    theirs.sort_unstable();
    assert_eq!(ours, theirs);
}
