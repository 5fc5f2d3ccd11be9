//! Workers that are killed, suspended or too large.

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::{batch, class, mark, record};
use crate::desk::{Desk, RIGHT, Ran, saxpy};

fn start(desk: &Desk) -> Child {
    let mut command = batch(desk, "--device sim");
    command.process_group(0).stdout(Stdio::null());
    command.spawn().unwrap()
}

/// Waits for the batch to have a worker other than `last`. Gives nothing if it ends first.
fn next_worker(batch: &mut Child, last: Option<Pid>) -> Option<Pid> {
    let parent = batch.id().to_string();
    let worker = |process: fs::DirEntry| {
        let stat = fs::read_to_string(process.path().join("stat")).ok()?;
        let is_child = stat.rsplit_once(')')?.1.split_whitespace().nth(1)? == parent;
        let words = is_child.then(|| fs::read(process.path().join("cmdline")))?;
        let pid = Pid::from_raw(process.file_name().to_str()?.parse().ok()?);
        pid.filter(|_| pid != last && words.is_ok_and(|it| it.ends_with(b"worker\0")))
    };
    while batch.try_wait().unwrap().is_none() {
        if let Some(pid) = fs::read_dir("/proc").unwrap().flatten().find_map(worker) {
            return Some(pid);
        }
        thread::sleep(Duration::from_millis(1));
    }
    None
}

#[test]
fn a_killed_worker_is_replaced_and_its_case_is_run_again() {
    let desk = class("count_estimates = true\nstrict_edges = true", &["ann"]);
    let (mut running, mut worker) = (start(&desk), None);
    for signal in [Signal::KILL, Signal::TERM] {
        worker = next_worker(&mut running, worker);
        kill_process(worker.unwrap(), signal).unwrap();
    }
    assert!(running.wait().unwrap().success());
    assert_eq!(mark(&desk, "ann"), Some(5.0));
}

#[test]
fn a_student_whose_every_worker_is_killed_is_ungraded_until_the_next_run() {
    let desk = class("", &["ann"]);
    let (mut running, mut last) = (start(&desk), None);
    while let Some(worker) = next_worker(&mut running, last) {
        _ = kill_process(worker, Signal::KILL);
        last = Some(worker);
    }
    assert_eq!(running.wait().unwrap().code(), Some(1));
    let reason = record(&desk, "ann")["ungraded"].to_string();
    assert!(reason.contains("SIGKILL"), "{reason}");

    Ran::of(&mut batch(&desk, "")).expect(0, &["ann: 5/5"]);
}

#[test]
fn time_spent_suspended_does_not_count() {
    for is_worker_alone in [false, true] {
        let desk = class("time_limit_s = 2\nstrict_edges = true", &["ann"]);
        let mut running = start(&desk);
        let worker = next_worker(&mut running, None).unwrap();
        let send = |signal| match is_worker_alone {
            true => kill_process(worker, signal),
            false => kill_process_group(Pid::from_child(&running), signal),
        };
        // The worker alone goes first, so that the grader is sure to be waiting for it.
        kill_process(worker, Signal::STOP).unwrap();
        thread::sleep(Duration::from_millis(200));
        send(Signal::STOP).unwrap();
        thread::sleep(Duration::from_millis(2200));
        send(Signal::CONT).unwrap();
        assert!(running.wait().unwrap().success());
        assert_eq!(mark(&desk, "ann"), Some(5.0));
    }
}

#[test]
fn a_submission_past_the_memory_limit_is_ungraded_and_troubles_nobody_else() {
    let desk = class("memory_limit_mib = 256", &["ann"]);
    let doubling = "template <int N, class... T> struct Grows : Grows<N - 1, T..., T...> {};
        template <class... T> struct Grows<0, T...> {};
        Grows<40, int> huge;";
    desk.write("in/bo/saxpy.cu", saxpy(RIGHT) + doubling);
    Ran::of(&mut batch(&desk, "")).expect(1, &["more than 512", "raise `memory_limit_mib`"]);
    assert_eq!([mark(&desk, "ann"), mark(&desk, "bo")], [Some(5.0), None]);
}
