//! Students' files of many shapes, each with its own launches, checked as the grader checks them.
//!
//! Everything runs on the simulator, and on a card too if there is one.

use std::fs;
use std::path::Path;
use std::process::Command;

use exercise::{Entry, Exercise, Selection, Status, Venue, Verdict};
use gpu_common::{Device, Files};
use saxpy::Saxpy;
use scan::{FindRepeats, Scan};

const SWEEPS: &str = include_str!("sweeps.cu");
const COUNT_READ_BACK: &str = include_str!("count_read_back.cu");
const COURSE_SAXPY: &str = include_str!("course_saxpy.cu");
const STREAMED_SAXPY: &str = include_str!("streamed_saxpy.cu");

const LENGTHS: [&str; 6] = ["n0", "n1", "n2", "n257", "n1025", "n10007"];

/// A problem's own file, and the `scan.cu` beside it.
struct Submission<'a>(&'a str, &'a str);

impl Files for Submission<'_> {
    fn read(&self, path: &Path) -> Result<String, String> {
        Ok(if path.ends_with("scan.cu") {
            self.1
        } else {
            self.0
        }
        .to_owned())
    }
}

fn submit(exercise: &dyn Exercise, own: &str, scan: &str) -> Entry {
    match exercise.submitted("own.cu".into(), &Submission(own, scan)) {
        Ok(Selection::Entry(entry)) => entry,
        _ => panic!("the file is not taken as work"),
    }
}

fn shipped(exercise: &dyn Exercise, solution: &str) -> String {
    exercise.entry(solution).unwrap().source.text().to_owned()
}

fn verdicts(exercise: &dyn Exercise, entry: &Entry, case: &str) -> Vec<Verdict> {
    let card = Device::card().ok();
    let venues = [Venue::Simulator(Default::default())]
        .into_iter()
        .chain(card.as_ref().map(Venue::Device));
    venues
        .map(|venue| exercise.check(venue, entry, case, 7).unwrap())
        .collect()
}

fn assert_passes(exercise: &dyn Exercise, entry: &Entry, cases: &[&str]) {
    for case in cases {
        for verdict in verdicts(exercise, entry, case) {
            assert!(
                verdict.is_correct() && verdict.diagnostics.is_empty(),
                "{case}: {verdict:#?}"
            );
        }
    }
}

#[test]
fn a_scan_with_its_own_loop_passes() {
    assert_passes(&Scan, &submit(&Scan, SWEEPS, ""), &LENGTHS);
}

#[test]
fn solutions_are_found_from_the_folders_that_hold_their_file() {
    assert_eq!(
        Scan.solution_names(),
        [
            "reference",
            "block-recursive",
            "every-thread",
            "textbook",
            "tuned"
        ]
    );
    assert_eq!(
        FindRepeats.solution_names(),
        ["reference", "textbook", "tuned"]
    );
}

#[test]
fn a_recursive_scan_passes() {
    let entry = submit(&Scan, &shipped(&Scan, "block-recursive"), "");
    assert_passes(&Scan, &entry, &LENGTHS);
    assert_passes(&Scan, &entry, &["wrapping5001", "n1048577"]);
}

#[test]
fn find_repeats_may_read_its_count_back() {
    for scan in [SWEEPS, &shipped(&Scan, "block-recursive")] {
        assert_passes(
            &FindRepeats,
            &submit(&FindRepeats, COUNT_READ_BACK, scan),
            &LENGTHS,
        );
    }
}

#[test]
fn the_given_find_repeats_launch_uses_a_scan_of_any_shape() {
    let (own, scan) = (
        shipped(&FindRepeats, "reference"),
        shipped(&Scan, "block-recursive"),
    );
    assert_passes(&FindRepeats, &submit(&FindRepeats, &own, &scan), &LENGTHS);
}

#[test]
fn calling_a_scan_that_has_no_host_function_says_what_to_write() {
    let entry = submit(&FindRepeats, COUNT_READ_BACK, &shipped(&Scan, "reference"));
    let verdict = &verdicts(&FindRepeats, &entry, "n33")[0];
    assert_eq!(verdict.status, Status::CompileError);
    let said = verdict.diagnostics[0].to_string();
    assert!(
        said.contains("define `void exclusive_scan(int* input, int N, int* result)`"),
        "{said}"
    );
}

#[test]
fn renderers_with_other_tiles_and_more_kernels_pass() {
    let render: &dyn Exercise = &render::Render;
    let cases = render.awkward_case_names();
    let cases: Vec<&str> = cases.iter().step_by(3).map(String::as_str).collect();
    for solution in ["tiles-32", "binned"] {
        assert_passes(
            render,
            &submit(render, &shipped(render, solution), ""),
            &cases,
        );
    }
}

#[test]
fn saxpy_may_allocate_and_copy_for_itself() {
    for file in [COURSE_SAXPY, STREAMED_SAXPY, &shipped(&Saxpy, "tuned")] {
        assert_passes(&Saxpy, &submit(&Saxpy, file, ""), &LENGTHS);
    }
    let printed = &verdicts(&Saxpy, &submit(&Saxpy, COURSE_SAXPY, ""), "n3")[0].printed;
    assert!(
        printed.starts_with("kernel: 0.000 ms, and the last result is "),
        "{printed}"
    );
}

#[test]
fn a_grid_that_suits_small_arrays_alone_is_caught() {
    for shape in ["4096, 256", "256, (N + 255) / 256 + 1"] {
        let (before, rest) = COURSE_SAXPY.split_once("<<<").unwrap();
        let file = format!("{before}<<<{shape}>>>{}", rest.split_once(">>>").unwrap().1);
        let entry = submit(&Saxpy, &file, "");
        assert_passes(&Saxpy, &entry, &["n1025"]);
        let largest = Saxpy.awkward_case_names().pop().unwrap();
        for verdict in verdicts(&Saxpy, &entry, &largest) {
            assert_ne!(verdict.status, Status::Correct, "{shape}");
        }
    }
}

#[test]
fn a_count_of_elements_shows_as_output_never_written() {
    let file = COURSE_SAXPY.replace(
        "(result, device_result, bytes,",
        "(result, device_result, N,",
    );
    for verdict in verdicts(&Saxpy, &submit(&Saxpy, &file, ""), "n1000") {
        let said = verdict.diagnostics[0].to_string();
        assert_eq!(verdict.status, Status::Wrong);
        assert!(
            said.contains("result[250]") && said.contains("never written"),
            "{said}"
        );
    }
}

#[test]
fn the_host_cannot_do_the_problem_itself() {
    let file = "void saxpyCuda(int N, float alpha, float* x, float* y, float* result) {
        for (int i = 0; i < N; i++) result[i] = alpha * x[i] + y[i];
    }";
    for verdict in verdicts(&Saxpy, &submit(&Saxpy, file, ""), "n65537") {
        assert_eq!(verdict.status, Status::Timeout);
    }
}

#[test]
fn a_starter_names_its_host_function_and_does_not_define_it() {
    let scan: &dyn Exercise = &Scan;
    let starter = scan.starter().unwrap();
    assert!(starter.contains("//     void exclusive_scan(int* input, int N, int* result)\n"));
    let without_note = scan.starter_entry().unwrap().source.text().to_owned();
    for text in [starter, without_note] {
        let selection = scan.submitted("own.cu".into(), &Submission(&text, ""));
        assert!(matches!(selection, Ok(Selection::NotStarted(_))));
    }
}

#[test]
fn every_problem_has_a_host_function_and_the_guide_lists_it() {
    let guide = include_str!("../../../../docs/student/launches.md");
    let kernels = tempfile::tempdir().unwrap();
    let mut starters = Command::new(env!("CARGO_BIN_EXE_gpulab"));
    assert!(
        starters
            .arg("starters")
            .arg(kernels.path())
            .status()
            .unwrap()
            .success()
    );

    let inside = |folder: &Path| fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let files: Vec<_> = inside(kernels.path())
        .flat_map(|part| inside(&part))
        .collect();
    assert!(files.len() >= 14);
    for file in files {
        let starter = fs::read_to_string(&file).unwrap();
        // The second half's starters define theirs.
        if starter.contains("\nvoid launch_") {
            continue;
        }
        let signature = starter
            .lines()
            .nth_back(2)
            .unwrap()
            .trim_start_matches(['/', ' ']);
        assert!(
            guide.contains(&format!("| `{signature}` |")),
            "{}",
            file.display()
        );
    }
}
