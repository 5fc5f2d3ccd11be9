//! The grader's side: starts a worker, holds it to its limits, and replaces it when it is spent.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use exercise::{Status, Verdict};
use gpu_common::{Diagnostic, Error, Kind, Result, text};

use super::protocol::{Reply, Request, SUBCOMMAND};

/// The most that kernels may print in one case.
const MAX_PRINTED_BYTES: usize = 256 << 10;
/// Longer lines are cut up. It is far more than any reply needs.
const MAX_LINE_BYTES: u64 = 64 << 20;
/// What a Rust program exits with when it panics.
const PANICKED: i32 = 101;
/// How often a wait for a reply is broken off, to see whether it is still wanted.
const GLANCE: Duration = Duration::from_millis(20);

/// Has one worker at a time, started when it is first needed and killed when dropped.
#[derive(Default)]
pub(crate) struct Supervisor {
    worker: Option<Worker>,
    abandon: Arc<AtomicBool>,
}

impl Supervisor {
    /// One for which time is up as soon as `abandon` is set.
    pub(crate) fn heeding(abandon: Arc<AtomicBool>) -> Self {
        Self {
            worker: None,
            abandon,
        }
    }

    /// Gives the worker's reply. If it dies, floods or overruns `limit`, that is the verdict.
    pub(crate) fn ask(&mut self, request: &Request, limit: Duration) -> Result<Reply> {
        let _turn = request.needs_alone().map(wait_for);
        let worker = self.worker.take().map_or_else(Worker::start, Ok);
        let mut worker =
            worker.map_err(|error| Error::Setup(format!("cannot start a worker: {error}")))?;
        let mut printed = String::new();
        let start = Instant::now();
        let is_time_up = || start.elapsed() > limit || self.abandon.load(Ordering::Relaxed);
        let (mut reply, mut is_sound) = match worker.exchange(request, is_time_up, &mut printed) {
            Ok(reply) => (reply, true),
            Err(loss) => (Reply::Checked(loss.verdict(limit, &printed)?), false),
        };

        match &mut reply {
            Reply::Card(_)
            | Reply::FullSize(_)
            | Reply::Estimated(_)
            | Reply::Simulated(_)
            | Reply::BrokenDown(_) => {}
            Reply::SetupError(reason) => return Err(Error::Setup(std::mem::take(reason))),
            Reply::Checked(verdict) => {
                printed.insert_str(0, &verdict.printed);
                if printed.len() > MAX_PRINTED_BYTES {
                    *verdict = Loss::Flooded.verdict(limit, &printed)?;
                }
                verdict.printed = printed;
                // A compiler that was given up on is still running.
                is_sound &= verdict.status != Status::Crashed && !verdict.has_error(Kind::Compile);
            }
            Reply::Timed(measurement) => {
                let mut verdicts = measurement.entries.iter().flat_map(|(_, verdict)| verdict);
                is_sound &= verdicts.all(|verdict| verdict.status != Status::Crashed);
            }
        }
        // After a crash the card is of no more use to that process.
        self.worker = is_sound.then_some(worker);
        Ok(reply)
    }
}

/// Graders on one machine take turns at the card, so that none disturbs another's timing, and at
/// runs that take gigabytes of memory. The turn lasts until the file is closed. Where no lock can
/// be had, there is nothing to do but go on.
fn wait_for(resource: &str) -> io::Result<File> {
    let path = env::temp_dir().join(format!("gpulab-{resource}.lock"));
    let file = File::open(&path).or_else(|_| File::create(&path))?;
    file.lock()?;
    Ok(file)
}

/// Why there is no reply.
enum Loss {
    TimedOut,
    Flooded,
    Died(String),
    /// Our own fault, which must not cost anyone marks.
    Broke(String),
}

impl Loss {
    fn verdict(self, limit: Duration, printed: &str) -> Result<Verdict> {
        let (status, kind, message) = match self {
            Self::TimedOut => {
                let message = format!(
                    "it was stopped after {} s; look for a loop that never ends",
                    limit.as_secs_f64()
                );
                (Status::Timeout, Kind::Timeout, message)
            }
            Self::Flooded => {
                let most = text::size(MAX_PRINTED_BYTES as u64);
                (
                    Status::Crashed,
                    Kind::Printf,
                    format!("it printed more than {most}; print from one thread, or not at all"),
                )
            }
            Self::Died(how) => (
                Status::Crashed,
                Kind::Crash,
                format!("the process that ran it ended ({how})"),
            ),
            Self::Broke(how) => {
                return Err(Error::Setup(format!(
                    "gpulab itself failed ({how}); please report this\n{}",
                    text::printable(printed)
                )));
            }
        };
        Ok(Verdict::failed(
            status,
            vec![Diagnostic::error(kind, message)],
        ))
    }
}

struct Worker {
    child: Child,
    input: ChildStdin,
    /// Its standard output and standard error, together.
    lines: Receiver<String>,
    token: String,
}

impl Worker {
    fn start() -> io::Result<Self> {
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
        writeln!(worker.input, "{}", worker.token)?;
        Ok(worker)
    }

    fn exchange(
        &mut self,
        request: &Request,
        is_time_up: impl Fn() -> bool,
        printed: &mut String,
    ) -> Result<Reply, Loss> {
        let broke = |error: serde_json::Error| Loss::Broke(error.to_string());
        // If the worker is dead, its output has ended too, and that is dealt with below.
        _ = writeln!(
            self.input,
            "{}",
            serde_json::to_string(request).map_err(broke)?
        );
        loop {
            if is_time_up() {
                return Err(Loss::TimedOut);
            }
            let line = match self.lines.recv_timeout(GLANCE) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Err(self.cause_of_death()),
            };
            if let Some((before, reply)) = line.split_once(&self.token) {
                printed.push_str(before);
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
