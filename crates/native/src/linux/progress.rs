//! Watches over one process's launches: shows how far a long one has come, and ends it if the
//! process goes away.

use std::os::unix::net::UnixStream;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use simt::Monitor;

/// A launch is long after this.
const PATIENCE: Duration = Duration::from_secs(2);
const GLANCE: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 200_000_000,
};

/// The launch that is running, if one is.
#[derive(Default)]
pub(super) struct Progress(Mutex<Option<Running>>);

struct Running {
    kernel: String,
    blocks: u64,
    since: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// Does `launch`, which runs `blocks` blocks of `kernel`.
    pub(super) fn follow<T>(&self, kernel: &str, blocks: u64, launch: impl FnOnce() -> T) -> T {
        // A template's arguments can fill a screen.
        let kernel = kernel.split('<').next().unwrap_or_default().to_owned();
        self.with(|it| {
            *it = Some(Running {
                kernel,
                blocks,
                since: Instant::now(),
                bar: None,
            })
        });
        let outcome = launch();
        self.with(Option::take);
        outcome
    }

    /// Returns once the socket is closed at either end.
    pub(super) fn watch(&self, socket: &UnixStream, monitor: &Monitor, checks: bool) {
        let mut is_first = true;
        while poll(&mut [PollFd::new(socket, PollFlags::RDHUP)], Some(&GLANCE)).unwrap_or(0) == 0 {
            self.with(|running| {
                let Some(running) = running.as_mut().filter(|it| it.since.elapsed() > PATIENCE)
                else {
                    return;
                };
                if std::mem::take(&mut is_first) {
                    let advice = if checks {
                        "; --no-checks is several times faster"
                    } else {
                        ""
                    };
                    eprintln!(
                        "gpulab: `{}` is taking a while on the simulator{advice}",
                        running.kernel
                    );
                }
                running
                    .bar
                    .get_or_insert_with(|| bar(&running.kernel, running.blocks))
                    .set_position(monitor.finished_blocks());
            });
        }
        monitor.cancel();
    }

    fn with<T>(&self, act: impl FnOnce(&mut Option<Running>) -> T) -> T {
        act(&mut self
            .0
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner()))
    }
}

/// It draws only on a terminal.
fn bar(kernel: &str, blocks: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(
        "{prefix} {bar:30} {human_pos} of {human_len} blocks, {eta} left",
    );
    let bar = ProgressBar::new(blocks).with_style(style.expect("the template is valid"));
    bar.with_prefix(kernel.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
