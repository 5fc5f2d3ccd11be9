//! The grader's side: asks a worker, replaces it when it is spent, and asks again after a mishap.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, io, thread};

use exercise::{FullSize, Status, Verdict};
use gpu_common::{Kind, Result, Watch, is_reset};

use super::limits::Limits;
use super::loss::{Loss, MAX_PRINTED_BYTES};
use super::process::Worker;
use super::protocol::{Reply, Request};

/// How many workers are given one request, while each is lost through no fault of the solution's.
const ATTEMPTS: u32 = 3;
/// How long a driver that has failed is left to recover, times the number of attempts so far.
const RECOVERY: Duration = Duration::from_secs(1);

/// Has one worker at a time, started when it is first needed and killed when dropped.
#[derive(Default)]
pub(crate) struct Supervisor {
    worker: Option<Worker>,
    abandon: Arc<AtomicBool>,
    memory_limit: u64,
}

impl Supervisor {
    /// One for which time is up as soon as `abandon` is set.
    pub(crate) fn new(abandon: Arc<AtomicBool>, memory_limit: u64) -> Self {
        Self {
            worker: None,
            abandon,
            memory_limit,
        }
    }

    /// Heeds this flag from now on, in place of the one before.
    pub(crate) fn heed(&mut self, abandon: Arc<AtomicBool>) {
        self.abandon = abandon;
    }

    /// Gives a worker's reply. If it floods or overruns `limit`, that is the verdict.
    pub(crate) fn ask(&mut self, request: &Request, limit: Duration) -> Result<Reply> {
        let _turn = request.needs_alone().map(wait_for);
        let (mut reply, mut printed) = self.insist(request, limit)?;
        // Another program may have had the card reset. A slow kernel does so a second time.
        if reply.verdicts().iter().any(|it| it.errors().any(is_reset)) {
            (reply, printed) = self.insist(request, limit)?;
        }
        if let Reply::Checked(verdict) = &mut reply {
            verdict.printed.insert_str(0, &printed);
        }
        Ok(reply)
    }

    /// The reply of the first worker that meets no mishap, and what it printed besides.
    fn insist(&mut self, request: &Request, limit: Duration) -> Result<(Reply, String)> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            let (mut printed, is_fresh) = (String::new(), self.worker.is_none());
            let loss = match self.attempt(request, limit, &mut printed) {
                Ok(reply) => return Ok((reply, printed)),
                Err(loss) => loss,
            };
            // Only a worker that has had other requests can have been large before this one.
            let would_recur = is_fresh && matches!(loss, Loss::TooLarge(_));
            if attempts == ATTEMPTS || would_recur || !loss.may_pass() {
                return Ok((settle(request, loss, limit, &printed)?, printed));
            }
            if let Loss::Driver(_) = loss {
                thread::sleep(RECOVERY * attempts);
            }
        }
    }

    fn attempt(
        &mut self,
        request: &Request,
        limit: Duration,
        printed: &mut String,
    ) -> Result<Reply, Loss> {
        let worker = self.worker.take().map_or_else(Worker::start, Ok);
        let mut worker =
            worker.map_err(|error| Loss::Setup(format!("cannot start a worker: {error}")))?;
        let limits = Limits::of(request, limit, self.memory_limit);
        let hold = |watch: &Watch| match self.abandon.load(Ordering::Relaxed) {
            true => Err(Loss::TimedOut),
            false if watch.was_suspended() && request.is_timed() => Err(Loss::Disturbed),
            false => limits.hold(watch),
        };
        let reply = match worker.exchange(request, hold, printed)? {
            Reply::SetupError(reason) if request.is_on_card() => return Err(Loss::Driver(reason)),
            Reply::SetupError(reason) => return Err(Loss::Setup(reason)),
            Reply::Checked(it) if printed.len() + it.printed.len() > MAX_PRINTED_BYTES => {
                printed.push_str(&it.printed);
                return Err(Loss::Flooded);
            }
            reply => reply,
        };
        // After a crash the card is of no more use to that process. A compiler that was given up
        // on is still running in it.
        let spends = |it: &&Verdict| it.status == Status::Crashed || it.has_error(Kind::Compile);
        self.worker = (!reply.verdicts().iter().any(spends)).then_some(worker);
        Ok(reply)
    }
}

/// What stands in for the reply that no worker gave.
fn settle(request: &Request, loss: Loss, limit: Duration, printed: &str) -> Result<Reply> {
    let may_be_spared = matches!(
        request,
        Request::CheckFullSize {
            fits_the_machine: true,
            ..
        }
    );
    if may_be_spared && loss.may_pass() {
        let reason = "this machine ran out of memory or time".to_owned();
        return Ok(Reply::FullSize(FullSize::Spared(reason)));
    }
    loss.verdict(limit, printed).map(Reply::Checked)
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
