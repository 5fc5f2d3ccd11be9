//! What has a student graded again, and what `--merge` refuses.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{batch, class, record, record_file};
use crate::desk::{Desk, Ran};

const GRADEBOOK: &str = "gpulab-results/gradebook.csv";

fn run(desk: &Desk, words: &str) -> Ran {
    Ran::of(&mut batch(desk, words))
}

fn alter(desk: &Desk, student: &str, pointer: &str, value: Value) {
    let mut record = record(desk, student);
    *record.pointer_mut(pointer).unwrap() = value;
    desk.write(&record_file(student), record.to_string());
}

#[test]
fn another_compiler_or_release_is_not_merged_and_is_graded_again() {
    let desk = class("", &["ann", "bo"]);
    run(&desk, "").expect(0, &[]);
    for (pointer, value, words) in [
        ("/tools/compiler", json!("NVRTC 12.0"), "with NVRTC 12.0"),
        ("/tools/release", json!("0.0.9"), "gpulab 0.0.9"),
        ("/tools", Value::Null, "an earlier gpulab"),
    ] {
        alter(&desk, "bo", pointer, value);
        run(&desk, "--merge").expect(2, &["not earned alike", words]);
        assert!(
            !run(&desk, "")
                .expect(0, &["bo: 5/5"])
                .stdout
                .contains("ann:")
        );
    }
}

#[test]
fn a_stored_report_whose_estimate_failed_is_no_mark() {
    let desk = class("count_estimates = true", &["ann"]);
    run(&desk, "--shard 1/1").expect(0, &[]);
    alter(&desk, "ann", "/report/score", Value::Null);
    run(&desk, "--merge").expect(1, &["0 graded, 1 ungraded"]);
    run(&desk, "").expect(0, &["ann: 5/5"]);
}

#[test]
fn seeds_are_not_mixed() {
    let desk = class("", &["ann", "bo"]);
    run(&desk, "--shard 1/2 --seed 1").expect(0, &[]);
    run(&desk, "--merge --seed 2").expect(2, &["merge with --seed 1"]);
    run(&desk, "--shard 2/2 --seed 2").expect(0, &[]);
    run(&desk, "--merge --seed 2").expect(2, &["seed 1", "seed 2", "nothing is merged"]);
    assert!(!desk.path(GRADEBOOK).exists());
}

#[test]
fn a_gradebook_is_never_replaced_by_an_empty_one() {
    let desk = class("", &["ann"]);
    run(&desk, "").expect(0, &[]);
    let good = desk.read(GRADEBOOK);
    desk.write("other.toml", "penalty = 1");
    run(&desk, "--merge --course other.toml").expect(2, &["is left as it is"]);
    fs::remove_dir_all(desk.path("gpulab-results/students")).unwrap();
    run(&desk, "--merge").expect(2, &["is left as it is"]);
    assert_eq!(desk.read(GRADEBOOK), good);
}

#[test]
fn shards_that_slurm_gives_a_card_must_use_it() {
    let desk = class("", &["ann"]);
    desk.write(
        "bin/sbatch",
        "#!/bin/sh\necho \"$*\" >> submitted; echo 7\n",
    );
    fs::set_permissions(desk.path("bin/sbatch"), fs::Permissions::from_mode(0o755)).unwrap();
    for (option, device) in [("--gres=gpu:1", "gpu"), ("--partition=cpu", "auto")] {
        desk.write("submitted", "");
        let mut submit = batch(&desk, &format!("--slurm 2 --sbatch={option}"));
        Ran::of(submit.env("PATH", desk.path("bin"))).expect(0, &["Job 7"]);
        assert!(
            desk.read("submitted")
                .contains(&format!("--device={device}"))
        );
    }
}
