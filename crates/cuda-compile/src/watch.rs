//! Measures a process that is held to limits, so that no fault of the machine's counts against it.

use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// Looks that come sooner than this after the last are skipped, so a short job costs nothing.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// So long between two looks means that the watcher was suspended.
const SUSPENSION: Duration = Duration::from_secs(1);

/// What a process has used since this was made. Call [`Self::look`] several times a second.
pub struct Watch {
    pid: Pid,
    system: Option<System>,
    looked: Instant,
    awake: Duration,
    /// Its CPU time in milliseconds at the first look and the last, where the system tells.
    cpu_ms: Option<(u64, u64)>,
    bytes: u64,
    was_suspended: bool,
}

impl Watch {
    /// Starts on the process with this id.
    pub fn new(process: u32) -> Self {
        Self {
            pid: Pid::from_u32(process),
            system: None,
            looked: Instant::now(),
            awake: Duration::ZERO,
            cpu_ms: None,
            bytes: 0,
            was_suspended: false,
        }
    }

    /// Brings the figures up to date.
    pub fn look(&mut self) {
        let gap = self.looked.elapsed();
        if gap < BETWEEN_LOOKS {
            return;
        }
        self.looked += gap;
        let system = self.system.get_or_insert_with(System::new);
        let wanted = ProcessRefreshKind::nothing().without_tasks();
        let wanted = wanted.with_cpu().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[self.pid]), true, wanted);
        let process = system.process(self.pid);

        let is_stopped = process.is_some_and(|it| it.status() == ProcessStatus::Stop);
        if is_stopped || gap > SUSPENSION {
            self.was_suspended = true;
        } else {
            self.awake += gap;
        }
        if let Some(process) = process {
            let now = process.accumulated_cpu_time();
            self.cpu_ms.get_or_insert((now, now)).1 = now;
            self.bytes = process.memory();
        }
    }

    /// The time by the clock, less any for which it or we were suspended.
    pub fn awake(&self) -> Duration {
        self.awake
    }

    /// Whether it has been awake for `limit`, and had a processor for half as long. On a busy
    /// machine that takes longer.
    pub fn has_worked_for(&self, limit: Duration) -> bool {
        let cpu = |(first, last): (u64, u64)| Duration::from_millis(last.saturating_sub(first));
        self.awake > limit && self.cpu_ms.is_none_or(|it| cpu(it) > limit / 2)
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Whether it or we have been suspended.
    pub fn was_suspended(&self) -> bool {
        self.was_suspended
    }

    /// Ends the process.
    pub(crate) fn kill(&self) {
        if let Some(process) = self.system.as_ref().and_then(|it| it.process(self.pid)) {
            process.kill();
        }
    }
}
