//! Decides what a host function is charged for its own work on the CPU.
//!
//! Only the process can tell its own work from the stand-in's, so it says what it has used. The
//! system's count, which has both, sets how far it is believed.

use std::time::Duration;

/// A fresh process meets cold pages and caches, and so does one that has been waiting for an answer.
/// This is several times what that costs, so that a function which only makes calls is charged nothing,
/// and its mark does not depend on the machine's mood.
const FOR_STARTING: Duration = Duration::from_micros(500);
const FOR_A_CALL: Duration = Duration::from_micros(20);

/// The most of the system's count that can be the stand-in's. The first allows for that count being a
/// tick behind, and the second for the queries with which Thrust surrounds a launch.
const MOST_UNCLAIMED: Duration = Duration::from_millis(5);
const MOST_UNCLAIMED_A_CALL: Duration = Duration::from_micros(500);

/// The CPU time that a process has used so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    /// By its own word, which leaves out the stand-in's time.
    pub(super) claimed: Duration,
    /// By the system's count.
    pub(super) seen: Duration,
}

#[derive(Default)]
pub(super) struct Meter {
    /// The calls outside its set-up that gave the device work, and so cost time themselves.
    calls: u32,
    /// The system's count before the function could know anything of its input.
    seen_at_start: Option<Duration>,
    /// The time in set-ups that have ended, and the reading when the present one began.
    in_set_up: Reading,
    set_up_since: Option<Reading>,
}

impl Meter {
    /// Takes the system's count as its zero, unless it has one.
    pub(super) fn start(&mut self, seen: impl FnOnce() -> Duration) {
        self.seen_at_start.get_or_insert_with(seen);
    }

    pub(super) fn count(&mut self, call: &str) {
        let is_work = ["launch", "copy", "fill"].contains(&call);
        self.calls += u32::from(is_work && self.set_up_since.is_none());
    }

    pub(super) fn set_up(&mut self, begins: bool, now: Reading) {
        let since = std::mem::replace(&mut self.set_up_since, begins.then_some(now));
        let since = since.unwrap_or(now);
        self.in_set_up.claimed += now.claimed.saturating_sub(since.claimed);
        self.in_set_up.seen += now.seen.saturating_sub(since.seen);
    }

    pub(super) fn charge(&mut self, now: Reading) -> Duration {
        self.set_up(false, now);
        let claimed = now.claimed.saturating_sub(self.in_set_up.claimed);
        let untimed = self.seen_at_start.unwrap_or_default() + self.in_set_up.seen;
        let unclaimed = MOST_UNCLAIMED + MOST_UNCLAIMED_A_CALL * self.calls;
        let used = claimed.max(now.seen.saturating_sub(untimed + unclaimed));
        used.saturating_sub(FOR_STARTING + FOR_A_CALL * self.calls)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(claimed: u64, seen: u64) -> Reading {
        let [claimed, seen] = [claimed, seen].map(Duration::from_millis);
        Reading { claimed, seen }
    }

    /// One that has had 40 ms of set-up, and has then made one launch.
    fn meter() -> Meter {
        let mut meter = Meter::default();
        meter.start(|| Duration::from_millis(3));
        meter.set_up(true, reading(1, 4));
        meter.count("copy");
        meter.set_up(false, reading(41, 54));
        for call in ["launch", "last_error", "wait_for_device"] {
            meter.count(call);
        }
        meter
    }

    #[test]
    fn set_up_is_free_and_idle_calls_earn_nothing() {
        let charge = Duration::from_millis(10) - FOR_STARTING - FOR_A_CALL;
        assert_eq!(meter().charge(reading(50, 65)), charge);
    }

    #[test]
    fn a_claim_far_under_the_systems_count_is_not_believed() {
        let free = FOR_STARTING + FOR_A_CALL + MOST_UNCLAIMED + MOST_UNCLAIMED_A_CALL;
        let charge = Duration::from_millis(100) - free;
        assert_eq!(meter().charge(reading(0, 153)), charge);
    }
}
