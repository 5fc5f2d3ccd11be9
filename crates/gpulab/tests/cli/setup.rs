//! `doctor`, `init`, and machines that are not set up.

use crate::desk::{Desk, RIGHT, Ran, saxpy};

#[test]
fn doctor_is_content_with_no_card() {
    Desk::new()
        .run("doctor")
        .expect(0, &["NVRTC 1", "simulator  works", "card       none: "]);
}

#[test]
fn a_wrong_override_is_named() {
    let desk = Desk::new();
    desk.write("fake/libnvrtc.so.12", "not a library");
    for path in ["nowhere", "fake"] {
        let ran = Ran::of(
            desk.command("check --solution tuned")
                .env("GPULAB_NVRTC", desk.path(path)),
        );
        ran.expect(2, &["GPULAB_NVRTC is set, but", "or unset it"]);
    }
}

#[test]
fn with_no_pip_the_fetch_says_how_to_get_it() {
    let desk = Desk::new();
    let mut doctor = desk.command("doctor --fetch");
    doctor
        .env("PATH", desk.path("kernels"))
        .env("GPULAB_CACHE", desk.path("cache"));
    Ran::of(&mut doctor).expect(2, &["there is no pip", "GPULAB_NVRTC"]);
}

#[test]
fn init_writes_a_working_folder_and_never_overwrites_work() {
    let desk = Desk::with_saxpy(RIGHT);
    desk.run("init .").expect(0, &["kept 1 "]);
    assert_eq!(desk.read("kernels/saxpy/saxpy.cu"), saxpy(RIGHT));
    assert!(
        desk.read("docs/student/course/render.md")
            .contains("gpulab check render")
    );
    assert!(
        desk.read("docs/student/course/scan.md")
            .contains("`cudaScan -n ")
    );
    assert!(
        desk.read("kernels/include/scene.cuh")
            .contains("struct Scene")
    );
    desk.run("check saxpy render --case 33")
        .expect(0, &["saxpy: correct"]);
    desk.run("check render").expect(1, &["render: not started"]);
}

#[test]
fn completions_know_the_flags() {
    Desk::new()
        .run("completions bash")
        .expect(0, &["--min-score"]);
}

#[test]
fn the_starters_have_the_promised_signatures() {
    let desk = Desk::new();
    desk.run("init .").expect(0, &[]);
    let page = include_str!("../../../../docs/interfaces.md");
    let promised = page.split("```").nth(1).unwrap().split("// ").skip(1);
    let mut count = 0;
    for (problem, signatures) in promised.map(|section| section.split_once('\n').unwrap()) {
        let starter = desk.read(&format!("kernels/{problem}.cu"));
        let starter = starter.split_whitespace().collect::<Vec<_>>().join(" ");
        for signature in signatures.lines() {
            assert!(
                starter.contains(signature.trim_end_matches(';')),
                "{signature}"
            );
            count += 1;
        }
    }
    assert!(count >= 28);
}

#[test]
fn a_closed_pipe_is_no_error() {
    for words in [
        "lab occupancy",
        "hint scan",
        "check --json --device sim",
        "completions bash",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(Desk::new().command(words).stdout(writer));
        assert!(!ran.stderr.contains("panicked"), "{words}: {}", ran.stderr);
    }
}
