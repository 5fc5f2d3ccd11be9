//! `--cs149`, on a stand-in for a checkout of that course's.

use std::fs;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::desk::{Desk, Ran};
use crate::watch::Watching;

const RENDERER: &str = "class/ada/render/cudaRenderer.cu";
const SCAN: &str = "class/ada/scan/scan.cu";

/// A desk with the stand-in at `class/ada`, which has no saxpy.
fn desk() -> Desk {
    let desk = Desk::new();
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/checkout");
    let files = WalkDir::new(&top).into_iter().map(|it| it.unwrap());
    for file in files.filter(|it| it.file_type().is_file()) {
        let inside = file.path().strip_prefix(&top).unwrap().display();
        desk.write(
            &format!("class/ada/{inside}"),
            fs::read(file.path()).unwrap(),
        );
    }
    desk
}

#[track_caller]
fn edit(desk: &Desk, file: &str, old: &str, new: &str) {
    let text = desk.read(file);
    assert!(text.contains(old));
    desk.write(file, text.replace(old, new));
}

#[test]
fn each_problem_is_found_where_the_course_has_it() {
    let phrases = [
        "scan: correct on case n257",
        "find_repeats: correct on case n257",
        "Next: open class/ada/saxpy/saxpy.cu",
    ];
    desk()
        .run("check --cs149 class/ada --case n257")
        .expect(1, &phrases);
}

#[test]
fn the_class_is_graded_and_what_is_skipped_is_said() {
    let desk = desk();
    desk.write("rgb.toml", "[[problem]]\nname = 'render'\ncases = ['rgb']");
    let ran = desk.run("grade --cs149 class/ada --course rgb.toml --seed 1");
    ran.expect(0, &["snow-150: skipped", "Overall: ~9/9"]);
    assert!(!ran.stdout.contains("warning"), "{}", ran.stdout);
    desk.run("check render --cs149 class/ada --case snow-150")
        .expect(2, &["skipped"]);
}

#[test]
fn a_fault_in_the_class_is_shown_at_its_line() {
    let desk = desk();
    edit(&desk, RENDERER, "if (i >= c.width", "if (i > c.width");
    let phrases = ["error[out-of-bounds]", RENDERER, "--cs149 class/ada"];
    desk.run("check render --cs149 class/ada --case ragged --seed 1")
        .expect(1, &phrases);
}

#[test]
fn the_given_shaders_read_past_its_table_is_no_fault() {
    let desk = desk();
    let past_the_end = "return 0 * cuConstColorRamp[5][channel] + (1 - past)";
    edit(&desk, RENDERER, "return (1 - past)", past_the_end);
    desk.run("check render --cs149 class/ada --case flakes")
        .expect(0, &["render: correct"]);
}

#[test]
fn a_kernel_in_setup_is_timed_and_fetching_the_image_is_not() {
    let desk = desk();
    let launch = "paint_background<<<1, 1>>>(on_device);";
    let end = "}\n\nvoid CudaRenderer::clearImage";
    edit(&desk, RENDERER, end, &format!("{launch}{end}"));
    let ran = desk.run("profile render --cs149 class/ada --case rgb --json");
    let profile = &ran.expect(0, &[]).json()["profiles"][0];
    assert_eq!(profile["kernels"][0]["name"], "paint_background");
    assert_eq!(profile["kernels"][0]["launches"], 2);
    // The image's 16 MiB take some ms to cross the bus.
    assert!(profile["ms"].as_f64().unwrap() < 0.2, "{profile}");
}

#[test]
fn textbook_sets_the_pace_and_the_courses_total_is_shown() {
    let desk = desk();
    let course = "memory_limit_mib = 256\n[[problem]]\nname = 'scan'\n";
    desk.write("usual.toml", course);
    let ran = desk.run("grade --cs149 class/ada --course usual.toml --seed 1 --json");
    ran.expect(0, &["scan by CS149's rules: ~"]);
    assert!(!ran.stderr.contains("may spoil"), "{}", ran.stderr);

    desk.write("course.toml", format!("{course}cases = [1_000_000]"));
    let textbook = desk.run("grade --solution textbook --seed 1 --json").json();
    assert_eq!(ran.json()["rows"][0]["ref_ms"], textbook["rows"][0]["ms"]);
}

#[test]
fn allocating_in_a_frame_is_mentioned_and_in_setup_is_not() {
    let (desk, phrase) = (desk(), "also times allocating, which only a card");
    let grade = || desk.run("grade render --cs149 class/ada --seed 1");
    let ran = grade();
    ran.expect(0, &["render by CS149's rules: ~"]);
    assert!(!ran.stdout.contains(phrase), "{}", ran.stdout);

    let start = "void CudaRenderer::render() {";
    let allocating = format!("{start} int* unused; cudaMalloc(&unused, 4); cudaFree(unused);");
    edit(&desk, RENDERER, start, &allocating);
    grade().expect(0, &[phrase]);
}

#[test]
fn a_row_that_fails_only_in_miniature_leaves_the_courses_total_open() {
    let (desk, launch) = (desk(), "    shift_right<<<");
    let picky = format!("if (N < 1000000) return;{launch}");
    edit(&desk, SCAN, launch, &picky);
    desk.run("grade scan/scan --cs149 class/ada")
        .expect(0, &["by CS149's rules: 0/5", "Rows worth 5 more"]);
    desk.write(SCAN, "oops");
    let ran = desk.run("grade scan/scan --cs149 class/ada");
    ran.expect(0, &["by CS149's rules: 0/5"]);
    assert!(!ran.stdout.contains("Rows worth"), "{}", ran.stdout);
}

#[test]
fn a_race_puts_the_courses_estimated_total_in_doubt() {
    let (desk, store) = (desk(), "    if (i < n) out[i] = i ? in[i - 1] : 0;");
    let racy = format!("__shared__ volatile int last; last = i;{store}");
    edit(&desk, SCAN, store, &racy);
    desk.write(
        "usual.toml",
        "memory_limit_mib = 256\n[[problem]]\nname = 'scan'",
    );
    desk.run("grade --cs149 class/ada --course usual.toml --seed 1")
        .expect(0, &["error[race]", "the race may spoil an output"]);
}

#[test]
fn a_refused_call_gives_its_error_and_the_run_goes_on() {
    let refused = "cudaMemcpy(&N, &N, 4, cudaMemcpyDeviceToHost);
        if (cudaPeekAtLastError() != cudaErrorInvalidValue || !cudaGetLastError()) return;
        if (cudaGetLastError()) return;";
    let (desk, launch) = (desk(), "    shift_right<<<");
    edit(&desk, SCAN, launch, &format!("{refused}{launch}"));
    for head in ["", "#include <vector>\n"] {
        desk.write(SCAN, head.to_owned() + &desk.read(SCAN));
        let ran = desk.run("check scan/scan --cs149 class/ada --case n257");
        ran.expect(1, &["error[host]", "the run went on"]);
        assert!(!ran.stdout.contains("error[output]"), "{}", ran.stdout);
    }
}

#[test]
fn more_shared_memory_needs_its_opt_in() {
    let desk = desk();
    edit(
        &desk,
        SCAN,
        "BLOCK>>>(input, N, result)",
        "BLOCK, 60000>>>(input, N, result)",
    );
    desk.run("check scan/scan --cs149 class/ada --case n257")
        .expect(1, &["error[launch]", "has opted in to", "error[output]"]);
}

#[test]
fn fresh_memory_is_zero_in_the_courses_own_cases_alone() {
    let (desk, count) = (desk(), "    return count;");
    let fresh = "int *fresh, zero; cudaMalloc(&fresh, 4);
        cudaMemcpy(&zero, fresh, 4, cudaMemcpyDeviceToHost); cudaFree(fresh); count += zero;";
    edit(&desk, SCAN, count, &format!("{fresh}{count}"));
    desk.write(SCAN, format!("#include <vector>\n{}", desk.read(SCAN)));
    let check = |case| {
        desk.run(&format!(
            "check find_repeats --cs149 class/ada --case {case}"
        ))
    };
    check("n257").expect(1, &["error[output]"]);
    check("1000000-small").expect(0, &[]);
    check("257").expect(0, &[]);
}

#[test]
fn a_misdeclared_function_spoils_only_its_own_problem() {
    let desk = desk();
    edit(
        &desk,
        SCAN,
        "int length, int* device_output",
        "int length, int* device_output, int more",
    );
    desk.write(SCAN, format!("#include <vector>\n{}", desk.read(SCAN)));
    desk.run("check scan --cs149 class/ada --case n257").expect(
        1,
        &["scan: correct", "must be declared as `int find_repeats("],
    );
}

#[test]
fn watch_follows_the_checkout() {
    let desk = desk();
    edit(&desk, SCAN, "in[i - 1] : 0", "in[i] : 0");
    let watching = Watching::start(&mut desk.command("watch scan/scan --cs149 class/ada"));
    watching.expect("scan: wrong");
    desk.write(SCAN, "oops");
    watching.expect("error[compile]");
}

#[test]
fn the_flag_is_suggested_and_a_wrong_folder_is_refused() {
    let desk = desk();
    desk.run("grade class/ada")
        .expect(2, &["--cs149 class/ada"]);
    desk.run("check saxpy --kernels class/ada")
        .expect(1, &["--cs149 class/ada"]);
    desk.run("check --cs149 class")
        .expect(2, &["not a checkout", "render/cudaRenderer.cu"]);

    fs::remove_dir(desk.path("kernels")).unwrap();
    let inside = desk.path("class/ada/render");
    Ran::of(desk.command("check").current_dir(inside)).expect(2, &["--cs149 .."]);
}

#[test]
fn batch_recognises_a_checkout() {
    let desk = desk();
    let problems = "[[problem]]\nname = 'find_repeats'\ncases = [1000]\n\
                    [[problem]]\nname = 'render'\ncases = ['rgb']\n";
    let record = || -> Value {
        serde_json::from_str(&desk.read("gpulab-results/students/ada.json")).unwrap()
    };
    desk.write("course.toml", problems);
    desk.run("batch class").expect(1, &[]);
    assert!(
        record()["ungraded"]
            .as_str()
            .unwrap()
            .contains("native_host")
    );

    desk.write("course.toml", format!("native_host = true\n{problems}"));
    desk.run("batch class").expect(0, &[]);
    assert_eq!(record()["report"]["score"], 1.25 + 9.0);
}
