//! A failure of the machine's or of ours never costs marks. Each is injected from outside.
#![cfg(target_os = "linux")]

mod compilers;
mod drivers;
mod gradescope;
mod merges;
mod workers;

use std::process::Command;

use serde_json::Value;

use crate::desk::{Desk, RIGHT, Ran, saxpy};

/// A class in which each of `students` has saxpy right, for 5 points. `settings` head its course.
fn class(settings: &str, students: &[&str]) -> Desk {
    let desk = Desk::new();
    let course = format!("{settings}\n[[problem]]\nname = 'saxpy'\ncases = [100_000]\n");
    desk.write("course.toml", course);
    for student in students {
        desk.write(&format!("in/{student}/saxpy.cu"), saxpy(RIGHT));
    }
    desk
}

/// `batch in` with more words. It has locks of its own, so that it holds up no other test.
fn batch(desk: &Desk, words: &str) -> Command {
    let mut command = desk.command(format!("batch in {words}").trim_end());
    command
        .env("TMPDIR", desk.path(""))
        .env("CUDA_VISIBLE_DEVICES", "");
    command
}

fn record_file(student: &str) -> String {
    format!("gpulab-results/students/{student}.json")
}

fn record(desk: &Desk, student: &str) -> Value {
    serde_json::from_str(&desk.read(&record_file(student))).unwrap()
}

/// The stored mark, or nothing for a student who is ungraded.
fn mark(desk: &Desk, student: &str) -> Option<f64> {
    record(desk, student)["report"]["score"].as_f64()
}

/// Builds a library from `source`, which is in `tests/stand_ins`, with these definitions.
fn build_stand_in(desk: &Desk, source: &str, library: &str, definitions: &[String]) {
    desk.write(library, "");
    let source = format!("{}/tests/stand_ins/{source}", env!("CARGO_MANIFEST_DIR"));
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", &source]).args(definitions);
    Ran::of(cc.arg("-o").arg(desk.path(library))).expect(0, &[]);
}
