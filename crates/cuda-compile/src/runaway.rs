//! Gives up on a compiler that would never finish, such as one lost in a template's recursion.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use diagnostic::text;

use crate::Watch;
use crate::output::Output;

const MOST_TIME: Duration = Duration::from_secs(100);
const MOST_BYTES: u64 = 1 << 30;
/// Nearly every compilation ends before the first look at its memory.
const GLANCE: Duration = Duration::from_millis(250);
/// Compilers recurse deeply.
const STACK_BYTES: usize = 64 << 20;

/// Runs `compile`, while watching how the process with this id grows. Past a limit it gives an
/// output that says so. A child process is then killed, but a thread of our own can only be left
/// behind, so a caller that is refused should soon exit.
pub(crate) fn within_limits<T: Send + 'static>(
    process: u32,
    compile: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Output> {
    let (sender, finished) = mpsc::channel();
    let compiling = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || _ = sender.send(compile()))
        .expect("a thread can be started");
    let (mut watch, mut first_bytes) = (Watch::new(process), None);
    loop {
        match finished.recv_timeout(GLANCE) {
            Ok(product) => return Ok(product),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                panic::resume_unwind(compiling.join().expect_err("it sent nothing"))
            }
        }
        watch.look();
        let most_bytes = *first_bytes.get_or_insert(watch.bytes()) + MOST_BYTES;
        if watch.bytes() > most_bytes || watch.has_worked_for(MOST_TIME) {
            if process != std::process::id() {
                watch.kill();
            }
            return Err(refusal());
        }
    }
}

fn refusal() -> Output {
    let log = format!(
        "the compiler ran out of time or memory, having {} s and {}; look for a template that \
         recurses without end, or a very long unrolled loop",
        MOST_TIME.as_secs(),
        text::size(MOST_BYTES)
    );
    Output {
        log,
        ..Output::default()
    }
}
