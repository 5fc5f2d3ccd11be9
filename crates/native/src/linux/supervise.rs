//! Runs a command so that nothing of it is left afterwards, however it ends.
#![expect(unsafe_code, reason = "makes a system call between fork and exec")]

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use diagnostic::{Error, Result};
use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::signal_name;

use crate::Ending;

/// How long an interrupted command has to end by itself.
const GRACE: Duration = Duration::from_secs(2);

/// Runs `command` to its end, passes on a signal that would have ended us, and then kills whatever
/// it has left running.
pub fn supervise(mut command: Command) -> Result<Ending> {
    let status = run(&mut command).map_err(|error| {
        let program = command.get_program().display();
        Error::Setup(format!("cannot run {program}: {error}"))
    });
    kill_orphans();
    let status = status?;
    Ok(match status.signal() {
        Some(signal) => Ending::Killed(signal as u8, signal_name(signal).unwrap_or("a signal")),
        None => Ending::Exited(status.code().unwrap_or_default() as u8),
    })
}

fn run(command: &mut Command) -> io::Result<ExitStatus> {
    // Its orphans become our children, and it dies if we do.
    process::set_child_subreaper(Some(process::getpid()))?;
    // SAFETY: this makes one system call, and touches no memory.
    unsafe {
        command.pre_exec(|| {
            Ok(process::set_parent_process_death_signal(Some(
                Signal::KILL,
            ))?)
        })
    };
    let mut signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if let Some(signal) = signals.wait().find(|&signal| signal != SIGCHLD) {
            return interrupt(
                &mut child,
                Signal::from_named_raw(signal).unwrap_or(Signal::TERM),
            );
        }
    }
}

fn interrupt(child: &mut Child, signal: Signal) -> io::Result<ExitStatus> {
    process::kill_process(Pid::from_child(child), signal)?;
    let since = Instant::now();
    while child.try_wait()?.is_none() && since.elapsed() < GRACE {
        thread::sleep(Duration::from_millis(10));
    }
    child.kill()?;
    child.wait()
}

/// Each that dies hands us its own children, until there are none.
fn kill_orphans() {
    // This fails when there is no child at all, which spares most runs the search.
    while process::wait(WaitOptions::NOHANG).is_ok() {
        for orphan in children() {
            _ = process::kill_process(orphan, Signal::KILL);
            _ = process::waitpid(Some(orphan), WaitOptions::empty());
        }
    }
}

fn children() -> impl Iterator<Item = Pid> {
    let us = process::getpid().as_raw_nonzero().to_string();
    fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .filter_map(move |entry| {
            let stat = fs::read_to_string(entry.ok()?.path().join("stat")).ok()?;
            // The name in parentheses may hold anything. The state and the parent follow it.
            let parent = stat.rsplit_once(") ")?.1.split(' ').nth(1)?;
            Pid::from_raw(stat.split(' ').next()?.parse().ok()?).filter(|_| parent == us)
        })
}
