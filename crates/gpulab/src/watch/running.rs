//! A check that runs in the background, so that a newer save or a key need not wait for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use exercise::Selection;
use gpu_common::Result;
use grader::{Assignment, Examiner, Outcome, Scope};

use super::events::Event;
use super::progress::Version;

/// Dropping it abandons the check, and ends its worker.
pub(super) struct Running {
    ended: Receiver<Result<Ended>>,
    abandon: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

pub(super) struct Ended {
    pub(super) version: Version,
    pub(super) outcome: Outcome,
    pub(super) took: Duration,
}

impl Running {
    pub(super) fn start(
        examiner: &Examiner,
        assignment: &Assignment,
        selection: Result<Selection>,
        events: Sender<Event>,
    ) -> Self {
        let (mut examiner, assignment) = (examiner.clone(), assignment.clone());
        let abandon = Arc::<AtomicBool>::default();
        examiner.abandon = abandon.clone();
        let (sender, ended) = mpsc::channel();
        let thread = thread::spawn(move || {
            let (start, version) = (Instant::now(), Version::of(assignment.exercise, &selection));
            let outcome = examiner.check(&assignment, selection, Scope::UntilFailure);
            _ = sender.send(outcome.map(|outcome| Ended {
                version,
                outcome,
                took: start.elapsed(),
            }));
            _ = events.send(Event::CheckEnded);
        });
        Self {
            ended,
            abandon,
            thread: Some(thread),
        }
    }

    /// How it ended, if it has.
    pub(super) fn poll(&self) -> Option<Result<Ended>> {
        self.ended.try_recv().ok()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.abandon.store(true, Ordering::Relaxed);
        _ = self.thread.take().map(JoinHandle::join);
    }
}
