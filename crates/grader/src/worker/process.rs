//! One worker process, as the grader sees it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use gpu_common::Watch;

use super::loss::{Loss, MAX_PRINTED_BYTES};
use super::protocol::{Reply, Request, SUBCOMMAND};

/// Longer lines are cut up. It is far more than any reply needs.
const MAX_LINE_BYTES: u64 = 64 << 20;
/// What a Rust program exits with when it panics.
const PANICKED: i32 = 101;
/// How often a wait for a reply is broken off, to see whether it is still wanted.
const GLANCE: Duration = Duration::from_millis(20);

/// It is killed when this is dropped.
pub(super) struct Worker {
    child: Child,
    input: ChildStdin,
    /// Its standard output and standard error, together.
    lines: Receiver<String>,
    token: String,
}

impl Worker {
    pub(super) fn start() -> io::Result<Self> {
        let (output, writer) = io::pipe()?;
        let mut command = Command::new(env::current_exe()?);
        command
            .arg(SUBCOMMAND)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        let mut child = command.spawn()?;
        let input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;

        let (sender, lines) = mpsc::sync_channel(64);
        thread::spawn(move || read_lines(output).try_for_each(|line| sender.send(line)));
        let mut worker = Self {
            child,
            input,
            lines,
            token: format!("{:032x}", fastrand::u128(..)),
        };
        // One that has been killed already is found out, and replaced, when it is first asked.
        _ = writeln!(worker.input, "{}", worker.token);
        Ok(worker)
    }

    /// Sends the request, and waits for the reply for as long as `hold` allows.
    pub(super) fn exchange(
        &mut self,
        request: &Request,
        hold: impl Fn(&Watch) -> Result<(), Loss>,
        printed: &mut String,
    ) -> Result<Reply, Loss> {
        let broke = |error: serde_json::Error| Loss::Broke(error.to_string());
        // If the worker is dead, its output has ended too, and that is dealt with below.
        _ = writeln!(
            self.input,
            "{}",
            serde_json::to_string(request).map_err(broke)?
        );
        let mut watch = Watch::new(self.child.id());
        loop {
            let received = self.lines.recv_timeout(GLANCE);
            watch.look();
            hold(&watch)?;
            let line = match received {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Err(self.cause_of_death()),
            };
            if let Some((before, reply)) = line.split_once(&self.token) {
                printed.push_str(before);
                // A worker that is killed as it answers leaves a short line with no end.
                if !line.ends_with('\n') && line.len() < MAX_LINE_BYTES as usize {
                    return Err(self.cause_of_death());
                }
                return serde_json::from_str(reply).map_err(broke);
            }
            printed.push_str(&line);
            if printed.len() > MAX_PRINTED_BYTES {
                return Err(Loss::Flooded);
            }
        }
    }

    fn cause_of_death(&mut self) -> Loss {
        match self.child.wait() {
            Ok(status) if status.code() == Some(PANICKED) => {
                Loss::Broke("a worker panicked".to_owned())
            }
            Ok(status) => Loss::Died(status.to_string()),
            Err(error) => Loss::Broke(error.to_string()),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn read_lines(output: impl Read) -> impl Iterator<Item = String> {
    let mut output = BufReader::new(output);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        output
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line)
            .ok()?;
        (!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned())
    })
}
