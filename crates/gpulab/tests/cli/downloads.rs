//! A made-up download from each system, with every mark.

use std::collections::BTreeMap;

use crate::desk::{Desk, RIGHT, UNGUARDED, reference, saxpy};
use crate::packing::{Files, gzip, tar, zip};

/// A course of one problem, worth 5 points.
pub(crate) const COURSE: &str = "seed = 1\n[[problem]]\nname = 'saxpy'\ncases = [1000]\n";
pub(crate) const WRONG: &str = "if (i < n) result[i] = 0;";

pub(crate) fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("course.toml", COURSE);
    desk
}

/// These columns of each row of a file among the results, with a bar between them.
pub(crate) fn columns(desk: &Desk, file: &str, headings: &[&str]) -> Vec<String> {
    let mut csv = csv::Reader::from_path(desk.path("gpulab-results").join(file)).unwrap();
    let row = |row: csv::Result<BTreeMap<String, String>>| {
        let row = row.unwrap();
        Vec::from_iter(headings.iter().map(|it| &*row[*it])).join("|")
    };
    csv.deserialize().map(row).collect()
}

/// Grades the download zipped, and then requires the same of it as a folder and as a tar.gz.
/// Each of `expected` is the start of a line: `student|id|status|score|note`.
#[track_caller]
fn require_marks(desk: &Desk, files: Files<'_, Vec<u8>>, system: &str, expected: &[&str]) {
    desk.write("download.zip", zip(files));
    desk.write("download.tgz", gzip(tar(files)));
    desk.write("wrapped/download.zip", zip(files));
    for (name, contents) in files {
        desk.write(&format!("download/{name}"), contents);
    }
    let code = expected.iter().any(|it| it.contains("|ungraded|")).into();
    for (at, form) in ["download.zip", "download", "download.tgz", "wrapped"]
        .iter()
        .enumerate()
    {
        let ran = desk.run(&format!("batch {form}"));
        ran.expect(code, &[&format!("from {system}.")]);
        assert_eq!(ran.stdout.contains(": 5/"), at == 0, "{form}: {ran:?}");
        let lines = columns(
            desk,
            "gradebook.csv",
            &["student", "id", "status", "score", "note"],
        );
        assert_eq!(lines.len(), expected.len(), "{lines:#?}");
        for (line, expected) in lines.iter().zip(expected) {
            assert!(line.starts_with(expected), "{line}\nis not\n{expected}");
        }
    }
}

fn work(body: &str) -> Vec<u8> {
    saxpy(body).into_bytes()
}

#[test]
fn canvas() {
    let desk = desk();
    let second = "[[problem]]\nname = 'find_repeats'\ncases = [1000]\npoints = 1\n";
    desk.write("course.toml", format!("{COURSE}{second}"));
    let files = [
        ("leeann_101_11_saxpy.cu", work(RIGHT)),
        ("leeann_101_12_scan-2.cu", reference("scan/scan").into()),
        (
            "leeann_101_13_find_repeats.cu",
            reference("scan/find_repeats").into(),
        ),
        ("leeann_102_21_saxpy-1.cu", work(UNGUARDED)),
        ("ngbo_103_31_saxpy.cu", work(WRONG)),
        ("ngbo_LATE_103_100_saxpy-1.cu", work(RIGHT)),
        (
            "ortizcy_104_41_hw.tar-1.gz",
            gzip(tar(&[("./hw/saxpy.cu", work(RIGHT))])),
        ),
        ("ortizcy_104_42_report.pdf", b"%PDF".into()),
        ("parkdi_105_link.html", b"<a>".into()),
        ("quinned_106_61_report.pdf", b"%PDF".into()),
    ];
    let expected = [
        "leeann|101|graded|6|",
        "leeann|102|graded|2.5|saxpy: wrong on 1000 (read of",
        "ngbo|103|graded|5|find_repeats: not started, as no file is for it. handed in late. \
         a later upload replaces saxpy.cu",
        "ortizcy|104|graded|5|",
        "parkdi|105|ungraded||text or a link was handed in",
        "quinned|106|graded|0|saxpy, find_repeats: no CUDA file was handed in, only others such as report.pdf",
    ];
    require_marks(&desk, &files, "Canvas", &expected);
}

#[test]
fn moodle() {
    let files = [
        ("Ann Lee_11_assignsubmission_file/saxpy.cu", work(RIGHT)),
        (
            "Ann Lee_11_assignsubmission_onlinetext/onlinetext.html",
            b"Hi".into(),
        ),
        (
            "Bo Ng_12_assignsubmission_file_/hw.zip",
            zip(&[("saxpy.cu", work(UNGUARDED))]),
        ),
        (
            "Cy Ortiz_13_assignsubmission_file_saxpy.cu",
            b"#include \"lib/k.cuh\"".into(),
        ),
        ("Cy Ortiz_13_assignsubmission_file_k.cuh", work(RIGHT)),
        (
            "Di Park_14_assignsubmission_onlinetext_onlinetext.html",
            b"Hi".into(),
        ),
        ("Zoë Quinn_15_assignsubmission_file/saxpy.cu", work(WRONG)),
    ];
    let expected = [
        "Ann Lee|11|graded|5|",
        "Bo Ng|12|graded|2.5|",
        "Cy Ortiz|13|graded|5|",
        "Di Park|14|ungraded||text or a link was handed in",
        "Zoë Quinn|15|graded|0|saxpy: wrong on 1000 (",
    ];
    require_marks(&desk(), &files, "Moodle", &expected);
}

#[test]
fn blackboard() {
    let receipt = |who: &str| format!("Name: {who}\r\nAssignment: HW_3\r\n").into_bytes();
    let files = [
        (
            "HW_3_a_lee_attempt_2026-09-30-23-00-00.txt",
            receipt("Ann Lee (a_lee)"),
        ),
        (
            "HW_3_a_lee_attempt_2026-09-30-23-00-00_saxpy.cu",
            work(WRONG),
        ),
        (
            "HW_3_a_lee_attempt_2026-10-01-10-00-00.txt",
            receipt("Ann Lee (a_lee)"),
        ),
        (
            "HW_3_a_lee_attempt_2026-10-01-10-00-00_saxpy(1).cu",
            work(RIGHT),
        ),
        ("HW_3_bng_attempt_2026-10-01-08-00-00_saxpy.cu", work(RIGHT)),
        (
            "HW_3_bng_attempt_2026-10-01-09-00-00.txt",
            receipt("Bo (Bob) Ng (bng)"),
        ),
        (
            "HW_3_bng_attempt_2026-10-01-09-00-00_saxpy.cu",
            work(UNGUARDED),
        ),
        ("HW_3_c_o_attempt_2026-10-01-08-00-00_saxpy.cu", work(RIGHT)),
        (
            "HW_3_c_o_attempt_2026-10-01-09-00-00_report.pdf",
            b"%PDF".into(),
        ),
    ];
    let expected = [
        "Ann Lee|a_lee|graded|5|the latest of 2 attempts",
        "Bo (Bob) Ng|bng|graded|2.5|",
        "c_o|c_o|ungraded||the latest of 2 attempts has no CUDA file",
    ];
    require_marks(&desk(), &files, "Blackboard", &expected);
}

#[test]
fn gradescope() {
    let metadata = "---
submission_10:
  :submitters:
  - :name: Ann Lee
    :sid: '007'
    :email: ann@example.edu
  :created_at: 2026-10-01 10:00:00.000000000 Z
  :results:
    output: |+
      :name: nobody

...
submission_9:
  :submitters:
  - {':name': Ann Lee, ':sid': '007', ':email': ann@example.edu}
  :created_at: 2026-09-30 10:00:00.000000000 Z
submission_11:
  :submitters:
  - :name: Bo/Ng
    :sid: 12
  - :name: Cy Ortiz
    :sid:
    :email: cy@example.edu
submission_12:
  :submitters:
  - :name: Di Park
    :sid: '14'
";
    let files = [
        (
            "assignment_5_export/submission_metadata.yml",
            metadata.into(),
        ),
        ("assignment_5_export/submission_9/saxpy.cu", work(WRONG)),
        ("assignment_5_export/submission_10/saxpy.cu", work(RIGHT)),
        (
            "assignment_5_export/submission_11/hw/saxpy.cu",
            work(UNGUARDED),
        ),
    ];
    let expected = [
        "Ann Lee|'007|graded|5|",
        "Bo/Ng|12|graded|2.5|",
        "Cy Ortiz|cy@example.edu|graded|2.5|",
        "Di Park|14|ungraded||the export lacks submission_12",
    ];
    require_marks(&desk(), &files, "Gradescope", &expected);
}

/// Each clone is a whole checkout of release 0.1.0, whose lab has the answer to vector_add.
#[test]
fn github_classroom() {
    let desk = desk();
    let second = "[[problem]]\nname = 'vector_add'\ncases = [1000]\n";
    desk.write("course.toml", format!("{COURSE}{second}"));
    desk.run("starters kernels").expect(0, &[]);
    let starter = |name| desk.read(&format!("kernels/{name}.cu")).into_bytes();
    let mut files = BTreeMap::new();
    for user in ["ann-lee", "bng", "cy"] {
        let given = [
            (".git/objects/saxpy.cu", work(RIGHT)),
            ("crates/gpulab/tests/in/ann/saxpy.cu", work(RIGHT)),
            ("crates/gpulab/tests/in/cy.zip", b"not a zip".into()),
            (
                "kernels/lab/vector_add.cu",
                include_bytes!("../downloads/lab.cu").into(),
            ),
            (
                "kernels/patterns/vector_add.cu",
                starter("patterns/vector_add"),
            ),
            ("kernels/saxpy/saxpy.cu", starter("saxpy/saxpy")),
            ("kernels/saxpy/solutions/reference/saxpy.cu", work(RIGHT)),
        ];
        files.extend(given.map(|(name, it)| (format!("hw-3-submissions/hw-3-{user}/{name}"), it)));
    }
    let mut edit = |file, text| files.insert(format!("hw-3-submissions/hw-3-{file}"), text);
    edit("ann-lee/kernels/saxpy/saxpy.cu", work(RIGHT));
    edit(
        "cy/kernels/patterns/vector_add.cu",
        reference("patterns/vector_add").into(),
    );
    let files: Vec<_> = files
        .iter()
        .map(|(name, it)| (&**name, it.clone()))
        .collect();
    let expected = [
        "ann-lee|ann-lee|graded|5|vector_add: not started, as the file is still the starter",
        "bng|bng|graded|0|saxpy, vector_add: not started, as the file is still the starter",
        "cy|cy|graded|2|",
    ];
    require_marks(&desk, &files, "GitHub Classroom", &expected);
}

#[test]
fn one_odd_name_stops_nobody() {
    let desk = desk();
    let long = "é".repeat(126);
    desk.write(&format!("in/{long}/saxpy.cu"), work(RIGHT));
    desk.write(&format!("in/{long}e/saxpy.cu"), work(UNGUARDED));
    desk.run("batch in").expect(0, &["2 graded"]);
    let lines = columns(&desk, "gradebook.csv", &["student", "score"]);
    assert_eq!(lines, [format!("{long}|5"), format!("{long}e|2.5")]);
}

#[test]
fn numbers_in_plain_names_are_not_taken_for_ids() {
    let students = |names: &[&str]| {
        let desk = desk();
        names
            .iter()
            .for_each(|it| desk.write(&format!("in/{it}_saxpy.cu"), work(RIGHT)));
        desk.run("batch in --dry-run").stdout
    };
    assert!(students(&["ann_2026_10", "bo_2026_10"]).starts_with("Students: 2."));
    assert!(students(&["hw_3_101", "hw_3_102", "hw_3_103"]).starts_with("Students: 3."));
}

#[test]
fn a_zipped_folder_of_plain_submissions_is_a_class() {
    let desk = desk();
    let (ann, bo) = (work(RIGHT), zip(&[("saxpy.cu", work(RIGHT))]));
    desk.write(
        "in.zip",
        zip(&[("hw3/ann/saxpy.cu", ann), ("hw3/bo.zip", bo)]),
    );
    desk.run("batch in.zip --dry-run").expect(
        0,
        &["ann\n    saxpy: saxpy.cu", "bo\n    saxpy: bo/saxpy.cu"],
    );
    assert!(!desk.path("gpulab-results").exists());

    desk.write(
        "cut.zip",
        &std::fs::read(desk.path("in.zip")).unwrap()[..100],
    );
    desk.run("batch cut.zip")
        .expect(2, &["cannot read the submissions in cut.zip"]);
}
