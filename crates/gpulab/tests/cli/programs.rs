//! Whole programs, on the simulator.
//!
//! Each `NAME.cu` in `tests/programs` must print its `NAME.out`, which is what an H100 printed for
//! `gpulab run --device gpu NAME.cu`, and must get no finding but those that its `// warning:`
//! lines name. `faults.cu` is the exception: it makes whichever mistake its argument names.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::desk::{Desk, Ran};

fn programs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs")
}

fn text_of(name: &str) -> String {
    fs::read_to_string(programs().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// Runs one of the programs where it lies, so that its build is kept from one test to the next.
fn run(name: &str, arguments: &str) -> (Ran, Vec<Value>) {
    let desk = Desk::new();
    let mut command = desk.command("run --device sim --report");
    command
        .arg(desk.path("report.json"))
        .current_dir(programs());
    command.args(name.split(' ')).args(["--", arguments]);
    let ran = Ran::of(&mut command);
    let report = fs::read_to_string(desk.path("report.json")).unwrap_or_else(|_| panic!("{ran:?}"));
    let report: Value = serde_json::from_str(&report).unwrap();
    (ran, report["findings"].as_array().unwrap().clone())
}

/// A finding's message and notes. The text report also quotes the source, comments and all.
fn words_of(finding: &Value) -> String {
    format!("{} {}", finding["message"], finding["notes"])
}

/// Whether a process is alive. One that has ended and awaits its parent is not.
fn is_running(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// A folder with a CMake in it, which is fetched if this machine has none of its own.
fn spare_cmake() -> PathBuf {
    let packages = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cmake");
    let folder = packages.join("cmake/data/bin");
    let runs = |cmake: PathBuf| Command::new(cmake).arg("--version").output().is_ok();
    if !runs("cmake".into()) && !runs(folder.join("cmake")) {
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--upgrade", "cmake<4", "--target"]);
        Ran::of(pip.arg(packages).env("PIP_REQUIRE_VIRTUALENV", "false")).expect(0, &[]);
    }
    folder
}

#[test]
fn each_program_prints_what_an_h100_printed() {
    let names: Vec<String> = fs::read_dir(programs())
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| name.ends_with(".cu") && name != "faults.cu")
        .collect();
    assert!(names.len() > 10);
    names.par_iter().for_each(|name| {
        let (ran, findings) = run(name, "");
        ran.expect(0, &[]);
        assert_eq!(ran.stdout, text_of(&name.replace(".cu", ".out")), "{name}");

        let source = text_of(name);
        let warnings = source
            .lines()
            .filter_map(|it| it.strip_prefix("// warning: "));
        assert_eq!(findings.len(), warnings.clone().count(), "{}", ran.stderr);
        for words in warnings {
            let said = findings.iter().any(|it| words_of(it).contains(words));
            assert!(said, "no {words:?} in:\n{}", ran.stderr);
        }
    });
}

#[test]
fn separate_files_build_by_name_by_make_and_by_cmake() {
    let desk = Desk::new();
    for file in fs::read_dir(programs().join("separate")).unwrap() {
        let file = file.unwrap();
        desk.write(
            file.file_name().to_str().unwrap(),
            fs::read(file.path()).unwrap(),
        );
    }
    desk.write("make.sh", "make >&2 && ./program");
    desk.write(
        "cmake.sh",
        format!(
            "PATH=\"$PATH:{}\"\ncmake -B out >&2 && cmake --build out >&2 && out/program",
            spare_cmake().display()
        ),
    );
    for words in [
        "run main.cu ramp.cu show.cpp",
        "exec -- sh make.sh",
        "exec -- sh cmake.sh",
    ] {
        let ran = desk.run(words);
        ran.expect(0, &["ran on the simulator, with no findings"]);
        assert_eq!(ran.stdout, text_of("separate.out"), "{words}");
    }
}

#[test]
fn each_mistake_is_found_on_its_line_and_nothing_else_is() {
    let source = text_of("faults.cu");
    let mut mistakes = 0;
    for (line, text) in (1..).zip(source.lines()) {
        let Some((_, comment)) = text.split_once("  // ").filter(|it| it.1.contains("] ")) else {
            continue;
        };
        for expectation in comment.split("; ") {
            let (mistake, rest) = expectation.split_once(' ').unwrap();
            let (heading, words) = rest.split_once(' ').unwrap();
            let (ran, findings) = run("faults.cu", mistake);
            let [finding] = &findings[..] else {
                panic!("{mistake}: {}", ran.stderr)
            };
            assert!(
                ran.stderr.contains(&format!("\n{heading}")),
                "{}",
                ran.stderr
            );
            assert!(words_of(finding).contains(words), "{}", ran.stderr);
            assert_eq!(finding["line"], line, "{}", ran.stderr);
            assert_eq!(
                ran.code == Some(0),
                heading.starts_with("warning"),
                "{mistake}"
            );
            mistakes += 1;
        }
    }
    assert!(mistakes > 10);

    let (ran, findings) = run("faults.cu", "none");
    assert_eq!((ran.stdout.as_str(), findings), ("cudaSuccess\n", vec![]));
}

#[test]
fn a_kernel_that_is_not_waited_for_prints_nothing_and_the_user_is_told_why() {
    let (ran, _) = run("faults.cu", "silent");
    ran.expect(0, &["cudaDeviceSynchronize"]);
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_crash_or_a_fork_keeps_the_findings_and_leaves_no_process() {
    let (ran, _) = run("faults.cu", "abort");
    ran.expect(134, &["error[out-of-bounds]", "ended by SIGABRT"]);

    let (ran, _) = run("faults.cu", "fork");
    ran.expect(1, &["error[out-of-bounds]"]);
    let pids = ran.stdout.lines().next().unwrap();
    assert!(!pids.split(' ').any(is_running), "{pids}");
}

#[test]
fn a_copy_that_a_signal_cuts_short_is_no_mistake() {
    let (ran, _) = run("faults.cu", "killed");
    ran.expect(142, &["no findings", "ended by SIGALRM"]);
}

#[test]
fn an_interrupted_hang_keeps_the_findings_and_leaves_no_process() {
    let mut command = Desk::new().command("run --device sim faults.cu -- hang");
    command.current_dir(programs());
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut pids = String::new();
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut pids)
        .unwrap();
    assert_eq!(
        pids.split_whitespace().filter(|it| is_running(it)).count(),
        2
    );

    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&output.stderr).contains("error[out-of-bounds]"));
    assert!(!pids.split_whitespace().any(is_running), "{pids}");
}

#[test]
fn without_checks_an_overrun_is_found_and_an_unwritten_read_is_not() {
    let (ran, _) = run("--no-checks faults.cu", "overrun");
    ran.expect(1, &["error[out-of-bounds]"]);
    let (ran, _) = run("--no-checks faults.cu", "uninitialized");
    ran.expect(0, &["no findings"]);
}

#[test]
fn a_program_has_its_arguments_its_input_its_macros_and_its_exit_code() {
    let desk = Desk::new();
    desk.write("input", "4");
    desk.write("include/base.h", "const int base = 30;");
    desk.write(
        "sum.cu",
        r#"#include <cstdio>
#include "base.h"
int main(int, char** arguments) {
    int read;
    scanf("%d", &read);
    puts(arguments[1]);
    return base + EXTRA + read;
}"#,
    );
    let mut command = desk.command("run --device sim sum.cu -I include -D EXTRA=8 --");
    command
        .arg("$(two words)")
        .stdin(fs::File::open(desk.path("input")).unwrap());
    assert_eq!(
        Ran::of(&mut command).expect(42, &[]).stdout,
        "$(two words)\n"
    );
}

#[test]
fn what_cannot_be_run_is_refused_with_the_cause() {
    let desk = Desk::new();
    desk.write("broken.cu", "int main() { return nothing; }");
    desk.write("kernel.cu", "__global__ void alone() {}");
    desk.run("run broken.cu")
        .expect(2, &["broken.cu", "\"nothing\" is undefined"]);
    desk.run("run kernel.cu").expect(2, &["main"]);
    desk.write(
        "nested.cu",
        "__global__ void child() {}
         __global__ void parent() { child<<<1, 1>>>(); }
         int main() { parent<<<1, 1>>>(); }",
    );
    desk.run("run --device sim nested.cu")
        .expect(1, &["from inside a kernel", "nested.cu:2"]);
    desk.run("run absent.cu").expect(2, &["absent.cu"]);
    desk.run("exec -- no-such-command")
        .expect(2, &["no-such-command"]);
}
