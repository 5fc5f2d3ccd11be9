//! `hint`, `lab`, `occupancy`, `solution`, and the next rung to beat.

use serde_json::json;

use crate::desk::{Desk, RIGHT, UNGUARDED, reference, saxpy};

const TILED: &str = "
    __global__ void tiled(float* data) {
        __shared__ float tile[6000];
        tile[threadIdx.x] = data[0];
        __syncthreads();
        data[threadIdx.x] = tile[5999 - threadIdx.x];
    }
    __global__ void __launch_bounds__(128) bounded(float* data) { data[0] = 1; }";

#[test]
fn hints_come_one_step_at_a_time() {
    let desk = Desk::new();
    let first = desk.run("hint scan");
    first.expect(0, &["1. ", "gpulab hint scan 2"]);
    assert!(!first.stdout.contains("\n2. "), "{first:?}");
    desk.run("hint Find-Repeats 99")
        .expect(0, &["1. ", "\n2. ", "docs/student/course/find_repeats.md"]);
    desk.run("hint rendr")
        .expect(2, &["did you mean `render`?"]);
}

#[test]
fn the_lab_lists_its_lessons_and_runs_them() {
    let desk = Desk::new();
    assert_eq!(
        desk.run("lab --json").json()["lessons"]
            .as_array()
            .unwrap()
            .len(),
        7
    );
    desk.run("lab mapping")
        .expect(0, &["2,750", "7,455", "What to notice"]);
    assert_eq!(
        desk.run("lab bank-conflicts --stride 4 --json").json()["rows"][0]["passes"],
        4
    );
    desk.run("lab maping").expect(2, &["mapping"]);
}

#[test]
fn occupancy_names_the_limiting_resource() {
    let desk = Desk::new();
    for (flags, blocks, limit) in [
        ("--card lecture --block 8x8", 8, "block slots"),
        ("--card h100 --block 16,16 --registers 65", 3, "registers"),
        ("--card rtx-3060 --shared 40000", 2, "shared memory"),
        ("--card 4090 --block 1024", 1, "warp slots"),
        ("--card T4 --block 1024 --registers 65", 0, "registers"),
    ] {
        let row = &desk.run(&format!("occupancy --json {flags}")).json()["rows"][0];
        assert_eq!(
            (&row["blocks"], &row["limited_by"]),
            (&json!(blocks), &json!([limit])),
            "{flags}"
        );
    }
    desk.run("occupancy").expect(
        0,
        &[
            "T4",
            "GTX 1660 Super",
            "A100",
            "RTX 3060",
            "RTX 4090",
            "H100",
        ],
    );
    desk.run("occupancy --card H1000")
        .expect(2, &["did you mean `H100`?"]);
}

#[test]
fn occupancy_reads_a_kernels_needs_from_its_file() {
    let desk = Desk::new();
    desk.write("k.cu", TILED);
    let row = &desk
        .run("occupancy k.cu tiled --card A100 --shared 8000 --json")
        .json()["rows"][0];
    assert_eq!(
        (&row["shared_bytes"], &row["blocks"]),
        (&json!(32_000), &json!(5))
    );
    assert!(row["registers"].as_u64().unwrap() > 0);

    desk.run("occupancy k.cu --card T4 --block 128")
        .expect(0, &["`tiled`", "`bounded`", "less shared memory"]);
    desk.run("occupancy k.cu bounded --card T4")
        .expect(2, &["allow 128 threads"]);
    desk.run("occupancy k.cu tilde --card T4")
        .expect(2, &["did you mean `tiled`?"]);
    desk.run("occupancy missing.cu")
        .expect(2, &["cannot read missing.cu"]);
}

#[test]
fn a_solution_is_printed_once_the_problem_is_passed_unless_it_is_withheld() {
    const TUNED: &str = "// ==== kernels/saxpy/solutions/tuned/saxpy.cu";
    let desk = Desk::with_saxpy(UNGUARDED);
    for (words, reason) in [
        ("solution saxpy tuned", "saxpy: wrong"),
        ("solution map --solution tuned", "map: not started"),
    ] {
        assert_eq!(
            desk.run(words)
                .expect(1, &[reason, "once yours passes"])
                .stdout,
            ""
        );
    }
    desk.write("kernels/saxpy/saxpy.cu", saxpy(RIGHT));
    desk.run("solution saxpy tuned")
        .expect(0, &[TUNED, "saxpyCuda"]);
    desk.run("solution saxpy tund")
        .expect(2, &["did you mean `tuned`?"]);

    desk.run("handout out").expect(0, &[]);
    desk.write("out/kernels/saxpy/saxpy.cu", saxpy(RIGHT));
    desk.run("solution saxpy --kernels out/kernels")
        .expect(2, &["withheld"]);
}

#[test]
fn a_grade_shows_the_next_rung_and_the_change_since_the_last() {
    let desk = Desk::new();
    desk.write("course.toml", "memory_limit_mib = 256");
    let grade = |source: String| {
        desk.write("kernels/patterns/reduce.cu", source);
        desk.run("grade reduce --seed 1")
    };
    let slow = include_str!("../../../../kernels/patterns/solutions/divergent/reduce.cu");
    let first = grade(slow.to_owned());
    first.expect(
        0,
        &[
            "Next to beat is `strided`, at 1.24.",
            "gpulab solution reduce strided",
        ],
    );
    assert!(!first.stdout.contains("last grade"), "{first:?}");
    grade(reference("patterns/reduce")).expect(
        0,
        &[
            "reduce: ~1.00, 5",
            "% less than in your last grade",
            "`shuffles`, at 0.75",
        ],
    );
}
