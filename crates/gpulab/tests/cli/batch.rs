//! `batch` and `autograde`.

use std::fs;

use serde_json::Value;

use crate::desk::{Desk, RIGHT, UNGUARDED, saxpy};
use crate::packing::zip;
use crate::page::{HOSTILE, require_inert};

/// A course of one problem, worth 5 points.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write(
        "course.toml",
        "[[problem]]\nname = 'saxpy'\ncases = [100_000]\n",
    );
    desk
}

/// Each student's name, status and score.
pub(crate) fn gradebook(desk: &Desk) -> Vec<String> {
    let csv = desk.read("gpulab-results/gradebook.csv");
    csv.lines()
        .skip(1)
        .map(|line| line.split(',').take(3).collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn grades_submissions_as_they_really_arrive() {
    let desk = desk();
    let right = saxpy(RIGHT);
    desk.write("in/ann/kernels/saxpy/saxpy.cu", &right);
    desk.write(
        "in/bo.zip",
        zip(&[("hw 3\\SAXPY.CU", &*right), ("__MACOSX/saxpy.cu", "junk")]),
    );
    desk.write("in/cy_saxpy.cu", saxpy(UNGUARDED));
    desk.write(
        "in/di/upload.zip",
        zip(&[
            ("../../../saxpy.cu", "#include \"lib/k.h\""),
            ("k.h", &right),
        ]),
    );
    desk.write("in/ed/kernels/saxpy/solutions/reference/saxpy.cu", &right);
    desk.write(
        "in/fay/saxpy.cu",
        "#include \"../ann/kernels/saxpy/saxpy.cu\"",
    );
    desk.write("in/gil.zip", "not a zip");
    desk.write("in/hal.zip", zip(&[("saxpy.cu", &" ".repeat(2 << 20))]));
    desk.write("in/=ivy/saxpy.cu", saxpy("if (i < n) result[i] = 0;"));

    desk.run("batch in").expect(
        1,
        &[
            "correctness alone",
            "7 graded, 2 ungraded",
            "larger than the limit",
        ],
    );
    let expected = [
        "'=ivy graded 0",
        "ann graded 5",
        "bo graded 5",
        "cy graded 2.5",
        "di graded 5",
        "ed graded 0",
        "fay graded 0",
        "gil ungraded ",
        "hal ungraded ",
    ];
    assert_eq!(gradebook(&desk), expected);
    assert!(!desk.path("saxpy.cu").exists());
}

#[test]
fn resumes_merges_shards_and_grades_again_only_what_changed() {
    let desk = desk();
    desk.write("in/ann/saxpy.cu", saxpy(RIGHT));
    desk.write("in/bo/saxpy.cu", saxpy(UNGUARDED));

    desk.run("batch in --shard 2/2").expect(0, &["bo: 2.5/5"]);
    desk.run("batch in --merge").expect(1, &[]);
    assert_eq!(gradebook(&desk), ["ann ungraded ", "bo graded 2.5"]);

    assert!(
        !desk
            .run("batch in")
            .expect(0, &["ann: 5/5"])
            .stdout
            .contains("bo:")
    );
    desk.write("in/bo/saxpy.cu", saxpy(RIGHT));
    assert!(
        !desk
            .run("batch in")
            .expect(0, &["bo: 5/5"])
            .stdout
            .contains("ann:")
    );
    assert_eq!(gradebook(&desk), ["ann graded 5", "bo graded 5"]);
}

#[test]
fn every_student_gets_a_page_of_their_own() {
    let desk = desk();
    desk.write("in/ann/saxpy.cu", saxpy(&format!("{RIGHT} // by Ann")));
    desk.write(
        "in/b&o.zip",
        zip(&[(
            "<img src=x>/saxpy.cu",
            &saxpy(&format!("{UNGUARDED} // {HOSTILE}")),
        )]),
    );
    desk.write("in/cy.zip", zip(&[("<script>.cu", &" ".repeat(2 << 20))]));
    desk.run("batch in --jobs 3")
        .expect(1, &["2 graded, 1 ungraded"]);

    let page = |student| desk.read(&format!("gpulab-results/students/{student}.html"));
    require_inert(
        &page("ann"),
        &["Grade: ann", "5/5", "correctness alone", "by Ann"],
    );
    require_inert(
        &page("b&o"),
        &[
            "Grade: b&amp;o",
            "2.5/5",
            "out-of-bounds",
            "&lt;img src=x&gt;/saxpy.cu",
        ],
    );
    require_inert(
        &page("cy"),
        &[
            "not been graded",
            "&lt;script&gt;.cu is larger than the limit",
        ],
    );
    assert!(!page("b&o").contains("by Ann"));
}

#[test]
fn a_student_is_not_done_until_the_page_is_written() {
    let desk = desk();
    desk.write("in/ann/saxpy.cu", saxpy(RIGHT));
    desk.write("gpulab-results/students/ann.html/in-the-way", "");
    desk.run("batch in")
        .expect(2, &["cannot write", "ann.html"]);
    assert!(!desk.path("gpulab-results/students/ann.json").exists());
}

#[test]
fn autograde_writes_what_gradescope_reads() {
    let desk = desk();
    desk.write("submission/saxpy.cu", saxpy(UNGUARDED));
    let results =
        || serde_json::from_slice::<Value>(&fs::read(desk.path("results.json")).unwrap()).unwrap();

    desk.run("autograde submission results.json").expect(0, &[]);
    assert_eq!(
        (
            results()["score"].as_f64(),
            results()["tests"][0]["status"].as_str()
        ),
        (Some(2.5), Some("failed"))
    );
    assert!(
        results()["tests"][0]["output"]
            .as_str()
            .unwrap()
            .starts_with("error[out-of-bounds]")
    );

    desk.run("autograde submission results.json --deadline 0")
        .expect(0, &[]);
    assert_eq!(results()["tests"][0]["name"], "saxpy (ungraded)");
}
