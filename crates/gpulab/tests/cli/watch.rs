//! `watch`, with files saved and keys typed while it runs.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::desk::{Desk, RIGHT, UNGUARDED, saxpy};

const SAXPY: &str = "kernels/saxpy/saxpy.cu";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A running `watch`, which is killed when dropped.
pub(crate) struct Watching {
    child: Child,
    lines: Receiver<String>,
}

impl Watching {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// Waits for a line that holds `phrase`, and gives all that came up to it.
    #[track_caller]
    pub(crate) fn expect(&self, phrase: &str) -> String {
        let mut seen = String::new();
        while !seen.contains(phrase) {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else {
                panic!("no {phrase:?} in:\n{seen}");
            };
            seen.extend([&line, "\n"]);
        }
        seen
    }

    fn press(&mut self, key: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{key}").unwrap();
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn it_checks_each_save_and_moves_on_after_a_pass() {
    let desk = Desk::new();
    let mut watching = Watching::start(&mut desk.command("watch saxpy scan"));
    watching.expect("saxpy: not started. Read docs/student/course/saxpy.md");
    watching.expect("Passed: 0 of 3");

    desk.write(SAXPY, saxpy(UNGUARDED));
    watching.expect("error[out-of-bounds]");
    watching.expect(">[!] saxpy");

    // As editors do that save by renaming.
    for (body, verdict) in [("oops", "error[compile]"), (RIGHT, "saxpy: correct on all")] {
        desk.write("kernels/saxpy/.saxpy.cu.tmp", saxpy(body));
        fs::rename(desk.path("kernels/saxpy/.saxpy.cu.tmp"), desk.path(SAXPY)).unwrap();
        watching.expect(verdict);
    }
    watching.expect("scan: not started");
    watching.expect("Passed: 1 of 3");

    for (key, answer) in [
        ("h", "1. "),
        ("h", "2. "),
        ("n", "find_repeats: not started"),
    ] {
        watching.press(key);
        watching.expect(answer);
    }
    watching.press("q");
    assert!(watching.child.wait().unwrap().success());

    let resumed = Watching::start(&mut desk.command("watch saxpy scan")).expect("Passed: 1 of 3");
    assert!(
        !resumed.contains("saxpy:"),
        "a pass is remembered, but:\n{resumed}"
    );
}

#[test]
fn a_header_counts_as_part_of_the_file() {
    let desk = Desk::new();
    desk.write(SAXPY, format!("#include \"mine.cuh\"\n{}", saxpy("BODY")));
    let watching = Watching::start(&mut desk.command("watch saxpy"));
    watching.expect("error[compile]");
    desk.write("kernels/saxpy/mine.cuh", format!("#define BODY {RIGHT}\n"));
    watching.expect("Everything passes");
}

#[test]
fn a_save_cuts_short_the_check_of_a_loop_that_never_ends() {
    let desk = Desk::with_saxpy("for (long long turn = 0; turn >= 0; turn++) result[0] = turn;");
    let watching = Watching::start(&mut desk.command("watch saxpy"));
    watching.expect("Checking saxpy");
    desk.write(SAXPY, saxpy(UNGUARDED));
    let seen = watching.expect("error[out-of-bounds]");
    assert!(!seen.contains("timeout"), "{seen}");
}

#[test]
fn it_refuses_what_it_cannot_watch() {
    let desk = Desk::new();
    desk.run("watch --solution tuned")
        .expect(2, &["use `check`"]);
    desk.run("watch --kernels nowhere")
        .expect(2, &["nowhere is not a folder"]);
}
