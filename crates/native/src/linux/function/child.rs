//! The process behind one call of a host function: how it is started, held to its limits, and ended.
#![expect(
    unsafe_code,
    reason = "makes system calls between fork and exec, and reads a clock"
)]

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command};
use std::time::{Duration, Instant};

use cuda_compile::Watch;
use cuda_compile::native::{Executable, lower_limits};
use diagnostic::{Error, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Pid, Resource, Signal, kill_process};

use super::filter::Filter;
use crate::linux::process::Process;
use crate::linux::wire::Request;

/// The most that it may print. A byte more is a `SIGXFSZ`.
pub(super) const PRINTED_BYTES: u64 = 256 << 10;
/// The most CPU time that it may take, besides what its calls cost.
pub(super) const CPU_TIME: Duration = Duration::from_secs(10);
const CPU_TIME_A_CALL: Duration = Duration::from_micros(200);
/// How long it may go without a call, however little it does.
const SILENCE: Duration = Duration::from_secs(30);
/// How long it has to say where it was, once its time is up.
const GRACE: Duration = Duration::from_secs(2);
/// How often its CPU time is read.
const GLANCE: Duration = Duration::from_millis(100);

const LIMITS: [(Resource, u64); 4] = [
    (Resource::As, 4 << 30),
    (Resource::Fsize, PRINTED_BYTES),
    (Resource::Nofile, 64),
    (Resource::Core, 0),
];

/// It is killed when this is dropped, or when we are.
pub(super) struct Child {
    pub(super) socket: UnixStream,
    pub(super) process: Process,
    handle: Killed,
    /// Its standard output and standard error, together.
    output: File,
    calls: u32,
    /// When its CPU time was last read.
    looked: Instant,
}

struct Killed(process::Child);

impl Drop for Killed {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Child {
    pub(super) fn start(executable: &Executable) -> Result<Self> {
        let mut command = Command::new(&executable.file);
        command.env_clear().current_dir("/");
        command.env("GPULAB_FUNCTION", executable.index.to_string());
        command.env("LD_BIND_NOW", "1");
        let mut filter = None;
        if let Some(confinement) = &executable.confinement {
            confinement.apply_to(&mut command)?;
            filter = Some(Filter::new().map_err(|error| cannot_start(io::Error::other(error)))?);
        }
        let restrain = move || {
            rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
            lower_limits(&LIMITS)?;
            filter.as_mut().map_or(Ok(()), Filter::apply)
        };
        // SAFETY: this makes system calls, and neither allocates nor takes a lock.
        unsafe { command.pre_exec(restrain) };
        Self::spawn(command).map_err(cannot_start)
    }

    fn spawn(mut command: Command) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        // Half a request must not hold us for ever, and nor must an answer that is never read.
        socket.set_read_timeout(Some(SILENCE))?;
        socket.set_write_timeout(Some(SILENCE))?;
        let output = File::from(memfd_create("output", MemfdFlags::CLOEXEC)?);
        command.stdin(OwnedFd::from(theirs));
        command
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?);
        let handle = Killed(command.spawn()?);
        drop(command);
        // Only once it speaks is it sure to have the memory that it will keep.
        if !speaks_within(&socket, SILENCE) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(Self {
            process: Process::open(handle.0.id() as i32)?,
            socket,
            handle,
            output,
            calls: 0,
            looked: Instant::now(),
        })
    }

    /// Waits for its next request. If there is none, gives the signal that ended it, if one did.
    ///
    /// When its time is up it gets `SIGXCPU`, which the stand-in answers with the line that it is on.
    pub(super) fn receive(&mut self) -> Result<Request, Option<i32>> {
        self.calls = self.calls.saturating_add(1);
        let (mut silence, mut warned) = (Watch::new(self.handle.0.id()), None);
        while !speaks_within(&self.socket, GLANCE) {
            silence.look();
            match warned {
                Some(then) if silence.awake() > then + GRACE => return Err(Some(libc::SIGXCPU)),
                None if silence.awake() > SILENCE || self.is_out_of_time() => {
                    _ = kill_process(Pid::from_child(&self.handle.0), Signal::XCPU);
                    warned = Some(silence.awake());
                }
                _ => {}
            }
        }
        // A loop that makes calls is never silent, and the line of its last call will do.
        if warned.is_none() && self.looked.elapsed() > GLANCE && self.is_out_of_time() {
            return Err(Some(libc::SIGXCPU));
        }
        Request::receive(&self.socket).ok_or_else(|| {
            _ = self.handle.0.kill();
            self.handle.0.wait().ok()?.signal()
        })
    }

    fn is_out_of_time(&mut self) -> bool {
        self.looked = Instant::now();
        self.cpu_time() > CPU_TIME + CPU_TIME_A_CALL * self.calls
    }

    /// The CPU time of all its threads, as the system counts it. That is zero once it has gone.
    pub(super) fn cpu_time(&self) -> Duration {
        let (mut clock, mut time) = (0, libc::timespec::default());
        // SAFETY: each call writes the one variable that it is given.
        unsafe {
            if libc::clock_getcpuclockid(self.handle.0.id() as i32, &mut clock) == 0 {
                libc::clock_gettime(clock, &mut time);
            }
        }
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    /// All that it has printed.
    pub(super) fn printed(&self) -> String {
        let len = self.output.metadata().map_or(0, |it| it.len());
        let mut bytes = vec![0; len.min(PRINTED_BYTES) as usize];
        _ = self.output.read_exact_at(&mut bytes, 0);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// Whether there is something to read, or the other end has closed.
fn speaks_within(socket: &UnixStream, time: Duration) -> bool {
    let (mut watched, time) = (
        [PollFd::new(socket, PollFlags::IN)],
        Timespec::try_from(time).ok(),
    );
    rustix::io::retry_on_intr(|| poll(&mut watched, time.as_ref())) != Ok(0)
}

pub(super) fn cannot_start(error: io::Error) -> Error {
    Error::Setup(format!("cannot start the host function's process: {error}"))
}
