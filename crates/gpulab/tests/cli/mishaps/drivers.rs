//! Drivers that do not start, and cards that are reset. The driver is `stand_ins/cuda.c`.

use super::{batch, build_stand_in, class, mark, record, record_file};
use crate::desk::{Desk, RIGHT, Ran, saxpy};

/// Ann's program is the unlucky one. Any time up to 500 times the reference's earns all 5 points.
fn desk() -> Desk {
    let desk = class("", &["bo"]);
    let rule = "cases = [1_100_000, 100_000]\nslack = 500\ncutoff = 500";
    desk.write(
        "course.toml",
        format!("[[problem]]\nname = 'saxpy'\n{rule}"),
    );
    desk.write(
        "in/ann/saxpy.cu",
        saxpy(RIGHT) + "__global__ void unlucky() {}",
    );
    build_stand_in(&desk, "cuda.c", "driver/libcuda.so", &[]);
    desk
}

fn on_card(desk: &Desk, words: &str, settings: &[(&str, &str)]) -> Ran {
    let mut command = batch(desk, words);
    command.env("LD_LIBRARY_PATH", desk.path("driver"));
    Ran::of(command.env("CARD_NAME", "First").envs(settings.to_vec()))
}

/// It wastes this much memory on the smaller scored case.
fn host_function(gib: u32) -> String {
    format!(
        "void saxpyCuda(int N, float alpha, float* x, float* y, float* result) {{
            float* d;
            size_t bytes = N * sizeof(float);
            cudaMalloc(&d, 3 * bytes + (N == 100000 ? {gib}ul << 30 : 0));
            cudaMemcpy(d, x, bytes, cudaMemcpyHostToDevice);
            cudaMemcpy(d + N, y, bytes, cudaMemcpyHostToDevice);
            saxpy<<<N / 256 + 1, 256>>>(N, alpha, d, d + N, d + 2 * N);
            cudaMemcpy(result, d + 2 * N, bytes, cudaMemcpyDeviceToHost);
            cudaFree(d);
        }}"
    )
}

const ANN: &str = "--shard 1/2";
const BO: &str = "--shard 2/2";

#[test]
fn a_watchdogs_reset_costs_that_row_alone() {
    for (code, host) in [("702", ""), ("999", &host_function(0)), ("600", "")] {
        let desk = desk();
        desk.write("in/ann/saxpy.cu", desk.read("in/ann/saxpy.cu") + host);
        let mishap = [("MISHAP", code), ("MISHAP_SIZE", "1100000")];
        on_card(&desk, ANN, &mishap).expect(0, &["ann: 5/10"]);
        let row = &record(&desk, "ann")["report"]["rows"][0];
        assert!(row["message"].to_string().contains("watchdog"), "{row}");
    }
}

#[test]
fn a_reset_or_a_driver_error_that_does_not_come_again_costs_nothing() {
    // The second is an uncorrectable error of the card's memory, in a small case.
    for (code, size) in [("999", "1100000"), ("214", "33")] {
        let desk = desk();
        let mishap = [
            ("MISHAP", code),
            ("MISHAP_SIZE", size),
            ("MISHAP_ONCE", "met"),
        ];
        on_card(&desk, ANN, &mishap).expect(0, &["ann: 10/10"]);
        assert!(desk.path("met").exists());
    }
}

#[test]
fn a_card_that_fails_our_own_solutions_too_gives_no_mark() {
    let desk = desk();
    on_card(&desk, BO, &[("MISHAP", "999"), ("MISHAP_ALL", "1")]).expect(1, &["own solution"]);
    assert_eq!(mark(&desk, "bo"), None);
}

#[test]
fn memory_that_other_programs_hold_costs_no_marks() {
    let desk = desk();
    let wanting = |gib: u32| {
        desk.write("in/ann/saxpy.cu", saxpy(RIGHT) + &host_function(gib));
        on_card(&desk, ANN, &[])
    };
    wanting(1).expect(1, &["ungraded", "close other programs"]);
    wanting(7).expect(0, &["ann: 2.5/10"]);
}

#[test]
fn a_timing_that_is_suspended_is_made_again() {
    let desk = desk();
    let mishap = [
        ("MISHAP", "0"),
        ("MISHAP_SIZE", "100000"),
        ("MISHAP_ONCE", "met"),
    ];
    on_card(&desk, ANN, &mishap).expect(0, &["ann: 10/10"]);
    assert!(desk.path("met").exists());
}

#[test]
fn a_node_whose_driver_fails_grades_nobody() {
    let desk = desk();
    on_card(&desk, BO, &[("INIT_CODE", "803")]).expect(2, &["driver does not start"]);
    assert!(!desk.path(&record_file("bo")).exists());

    // This one says that it sees no card, as a machine that never had one would.
    on_card(&desk, ANN, &[]).expect(0, &["measured speed", "ann: 10/10"]);
    let timed = record(&desk, "ann");
    on_card(&desk, "", &[("INIT_CODE", "100")]).expect(2, &["has marks from a card (First)"]);
    assert_eq!(record(&desk, "ann"), timed);
    on_card(&desk, "--device sim", &[("INIT_CODE", "803")]).expect(0, &["ann: 10/10"]);
}

#[test]
fn marks_from_two_devices_are_not_merged_until_one_is_graded_again() {
    let desk = desk();
    on_card(&desk, BO, &[("INIT_CODE", "100")]).expect(0, &["correctness alone"]);
    on_card(&desk, ANN, &[]).expect(0, &[]);
    on_card(&desk, "--merge", &[]).expect(2, &["First, seed", "simulator, seed", "such as bo"]);
    assert!(!desk.path("gpulab-results/gradebook.csv").exists());

    let again = on_card(&desk, "", &[]);
    assert!(!again.expect(0, &["bo: 10/10"]).stdout.contains("ann:"));
    on_card(&desk, "--merge", &[]).expect(0, &["2 graded"]);
}
