//! What is read by others' scripts: the autograder's results, and the rows after a `GRADING_TOKEN`.

use std::{fs, io};

use serde_json::Value;

use super::class;
use crate::desk::{Desk, Ran, saxpy};

#[test]
#[cfg(target_arch = "x86_64")]
fn the_deadline_goes_into_the_autograder() {
    let desk = Desk::new();
    desk.run("gradescope --deadline 2370").expect(0, &[]);
    let mut zip =
        zip::ZipArchive::new(fs::File::open(desk.path("autograder.zip")).unwrap()).unwrap();
    let script = io::read_to_string(zip.by_name("run_autograder").unwrap()).unwrap();
    assert!(script.ends_with("--deadline 2370\n"), "{script}");
}

#[test]
fn a_problem_that_was_not_reached_has_not_passed_and_has_no_score() {
    let desk = class("", &[]);
    desk.write(
        "course.toml",
        desk.read("course.toml") + "[[problem]]\nname = 'scan'",
    );
    desk.write(
        "in/saxpy.cu",
        saxpy("for (long long k = 0; k >= 0; k++) result[0] = k;"),
    );
    desk.run("autograde in results.json --deadline 1")
        .expect(0, &[]);
    let results: Value = serde_json::from_str(&desk.read("results.json")).unwrap();
    for test in [&results["tests"][0], &results["tests"][1]] {
        assert!(
            test["status"] == "failed" && test["score"].is_null(),
            "{test}"
        );
    }
    assert!(results["output"].to_string().contains("2 of 2 problems"));
}

#[test]
fn scan_rows_carry_their_element_count() {
    let desk = Desk::new();
    let ran = Ran::of(desk.command("grade scan render").env("GRADING_TOKEN", "@"));
    let rows: Vec<Value> = serde_json::from_str(&ran.stdout[1..]).unwrap();
    assert_eq!(rows[0]["element_count"], "1000000");
    assert!(
        rows[..8]
            .iter()
            .all(|row| row["element_count"] == row["scene"])
    );
    assert!(rows[8]["element_count"].is_null());
}
