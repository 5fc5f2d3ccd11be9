//! Decides what a host function is charged for its own work on the CPU.

use std::time::Duration;

/// A fresh process meets cold pages and caches, and so does one that has been waiting for an answer.
/// This is several times what that costs, so that a function which only makes calls is charged nothing,
/// and its mark does not depend on the machine's mood.
const FOR_STARTING: Duration = Duration::from_micros(500);
const FOR_A_CALL: Duration = Duration::from_micros(20);

/// Follows the process's readings of its CPU time, which leave out the stand-in's own.
#[derive(Default)]
pub(super) struct Meter {
    /// The calls outside its set-up that gave the device work, and so cost time themselves.
    calls: u32,
    /// The time in set-ups that have ended, and the reading when the present one began.
    in_set_up: Duration,
    set_up_since: Option<Duration>,
}

impl Meter {
    pub(super) fn count(&mut self, call: &str) {
        let is_work = ["launch", "copy", "fill"].contains(&call);
        self.calls += u32::from(is_work && self.set_up_since.is_none());
    }

    pub(super) fn set_up(&mut self, begins: bool, reading: Duration) {
        let since = std::mem::replace(&mut self.set_up_since, begins.then_some(reading));
        self.in_set_up += reading.saturating_sub(since.unwrap_or(reading));
    }

    pub(super) fn charge(&mut self, reading: Duration) -> Duration {
        self.set_up(false, reading);
        reading.saturating_sub(self.in_set_up + FOR_STARTING + FOR_A_CALL * self.calls)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_up_is_free_and_idle_calls_earn_nothing() {
        let (mut meter, ms) = (Meter::default(), Duration::from_millis);
        meter.set_up(true, ms(1));
        meter.count("copy");
        meter.set_up(false, ms(41));
        for call in ["launch", "last_error", "wait_for_device"] {
            meter.count(call);
        }
        assert_eq!(meter.charge(ms(50)), ms(10) - FOR_STARTING - FOR_A_CALL);
    }
}
