//! Lets another thread see how far a launch has come, and end it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// What a [`Machine`](crate::Machine) shares with whoever waits for it.
#[derive(Debug, Default)]
pub struct Monitor {
    finished_blocks: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Monitor {
    /// How many blocks of the running launch have ended.
    pub fn finished_blocks(&self) -> u64 {
        self.finished_blocks.load(Relaxed)
    }

    /// Ends the running launch, and every later one, early. The findings so far are kept.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// Whether it has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    pub(crate) fn restart(&self) {
        self.finished_blocks.store(0, Relaxed);
    }

    pub(crate) fn finish_blocks(&self, count: u64) {
        self.finished_blocks.fetch_add(count, Relaxed);
    }
}
