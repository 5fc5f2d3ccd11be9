//! How much time and memory a worker may take over one request.

use std::time::Duration;

use gpu_common::Watch;

use super::loss::Loss;
use super::protocol::Request;
use crate::Policy;

/// What a worker needs for a small case, with the compiler at work.
const LEAST_BYTES: u64 = 512 << 20;
/// How long past its limit a worker is waited for, if it is getting no processor.
const PATIENCE: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Copy)]
pub(super) struct Limits {
    time: Duration,
    bytes: u64,
    is_on_card: bool,
}

impl Limits {
    /// From the course's limits of `time` and `memory`.
    pub(super) fn of(request: &Request, time: Duration, memory: u64) -> Self {
        let bytes = match request {
            // The case alone decides how much of the host's memory a run on a card takes.
            _ if request.is_on_card() => u64::MAX,
            Request::Check { .. } => memory.max(LEAST_BYTES),
            // Its size is chosen to fit the limit, by a sum that is only roughly right.
            Request::CheckFullSize { .. } => memory.max(LEAST_BYTES) / 2 * 3,
            // It keeps the memory that each launch started from, and no mark depends on it.
            Request::Explain { .. } => memory.max(Policy::default().memory_limit) * 2,
            // The sizes behind an estimate are fixed, so that a limit cannot change a mark.
            _ => memory.max(Policy::default().memory_limit),
        };
        Self {
            time,
            bytes,
            is_on_card: request.is_on_card(),
        }
    }

    /// Says which limit the worker is past, if any.
    pub(super) fn hold(self, worker: &Watch) -> Result<(), Loss> {
        // To wait for a card may take no processor at all.
        let is_time_up = match self.is_on_card {
            true => worker.awake() > self.time,
            false => worker.has_worked_for(self.time),
        };
        if is_time_up {
            Err(Loss::TimedOut)
        } else if worker.bytes() > self.bytes {
            Err(Loss::TooLarge(self.bytes))
        } else if worker.awake() > self.time.saturating_add(PATIENCE) {
            Err(Loss::Stalled)
        } else {
            Ok(())
        }
    }
}
