//! Who runs when, on which input, and when to stop.

use std::time::{Duration, Instant};

use gpu_common::Result;

/// An entry this many times slower than the first has its score settled by one run...
const HOPELESS_RATIO: u32 = 10;
/// ...provided that the run is too long to be a hiccup, or the cost of a first launch.
const HOPELESS_TIME: Duration = Duration::from_millis(100);

/// Entries slower than this get fewer rounds than were asked for, in proportion.
const FULL_ROUNDS_UP_TO: Duration = Duration::from_millis(25);
/// The rounds end early once they have had this long for each that was asked for. It covers the
/// untimed work too, such as staging a host function's arrays.
const PATIENCE_A_ROUND: Duration = Duration::from_millis(150);
const FEWEST_ROUNDS: usize = 4;

/// The entries and their two inputs.
pub(super) trait Runner {
    /// Times one run. `None` means that it failed, perhaps taking the card with it.
    fn run(&mut self, entry: usize, input: usize) -> Result<Option<Duration>>;
    /// Checks the output of the run that has just ended.
    fn check(&mut self, entry: usize, input: usize) -> Result<()>;
    /// The time of day, which passes during untimed work too.
    fn now(&self) -> Instant {
        Instant::now()
    }
}

/// Gives each entry's samples. Entry 0 sets the pace. A failed run ends the whole schedule.
pub(super) fn run(
    runner: &mut impl Runner,
    entries: usize,
    most_rounds: usize,
) -> Result<Vec<Vec<Duration>>> {
    let mut samples = vec![Vec::new(); entries];
    let mut timed = Vec::new();
    let mut pace = Duration::MAX;
    let mut slowest = Duration::ZERO;

    for (entry, samples) in samples.iter_mut().enumerate() {
        let Some(first) = runner.run(entry, 0)? else {
            return Ok(vec![Vec::new(); entries]);
        };
        if first > HOPELESS_TIME && first / HOPELESS_RATIO > pace {
            runner.check(entry, 0)?;
            samples.push(first);
            continue;
        }
        let Some(warm) = runner.run(entry, 1)? else {
            return Ok(vec![Vec::new(); entries]);
        };
        if entry == 0 {
            pace = warm;
        }
        slowest = slowest.max(warm);
        timed.push(entry);
    }

    let share = FULL_ROUNDS_UP_TO.div_duration_f64(slowest).min(1.0);
    let mut rounds = ((most_rounds as f64 * share) as usize).max(FEWEST_ROUNDS);
    let deadline = runner.now() + PATIENCE_A_ROUND * most_rounds as u32;
    let mut round = 0;
    while round < rounds {
        if runner.now() > deadline {
            // Each input has still to be checked.
            rounds = rounds.min(round + 2).max(FEWEST_ROUNDS);
        }
        for &entry in &timed {
            let Some(time) = runner.run(entry, round % 2)? else {
                return Ok(samples);
            };
            samples[entry].push(time);
            if round + 2 >= rounds {
                runner.check(entry, round % 2)?;
            }
        }
        round += 1;
    }
    Ok(samples)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Entries that take fixed times, and a log such as `a0 b0 a1 b1?`, where `?` is a check.
    struct Fake {
        ms: Vec<Option<u64>>,
        log: String,
        /// What each run takes besides its timed part.
        untimed: Duration,
        now: Instant,
    }

    impl Fake {
        fn new(ms: [Option<u64>; 2]) -> Self {
            Self {
                ms: ms.to_vec(),
                log: String::new(),
                untimed: Duration::ZERO,
                now: Instant::now(),
            }
        }
    }

    impl Runner for Fake {
        fn run(&mut self, entry: usize, input: usize) -> Result<Option<Duration>> {
            self.log += &format!(" {}{input}", ["a", "b"][entry]);
            let time = self.ms[entry].map(Duration::from_millis);
            self.now += self.untimed + time.unwrap_or_default();
            Ok(time)
        }

        fn check(&mut self, _: usize, _: usize) -> Result<()> {
            self.log.push('?');
            Ok(())
        }

        fn now(&self) -> Instant {
            self.now
        }
    }

    fn schedule(ms: [Option<u64>; 2], rounds: usize) -> (String, Vec<usize>) {
        let mut fake = Fake::new(ms);
        let samples = run(&mut fake, 2, rounds).unwrap();
        (
            fake.log.trim().to_owned(),
            samples.iter().map(Vec::len).collect(),
        )
    }

    #[test]
    fn entries_and_inputs_alternate_and_the_last_of_each_is_checked() {
        let (log, counts) = schedule([Some(1), Some(2)], 4);
        assert_eq!(log, "a0 a1 b0 b1 a0 b0 a1 b1 a0? b0? a1? b1?");
        assert_eq!(counts, [4, 4]);
    }

    #[test]
    fn a_hopeless_entry_runs_once_and_is_still_checked() {
        assert_eq!(
            schedule([Some(20), Some(201)], 4).0,
            "a0 a1 b0? a0 a1 a0? a1?"
        );
    }

    #[test]
    fn a_short_run_is_never_hopeless_and_a_slow_one_gets_fewer_rounds() {
        assert_eq!(schedule([Some(1), Some(50)], 20).1, [10, 10]);
    }

    #[test]
    fn runs_that_are_slow_to_prepare_get_fewer_rounds_and_both_checks() {
        for (untimed_ms, rounds) in [(70, 20), (199, 10), (220, 9), (5000, FEWEST_ROUNDS)] {
            let mut fake = Fake::new([Some(1); 2]);
            fake.untimed = Duration::from_millis(untimed_ms);
            assert_eq!(run(&mut fake, 2, 20).unwrap()[1].len(), rounds);
            for check in ["a0?", "a1?", "b0?", "b1?"] {
                assert_eq!(fake.log.matches(check).count(), 1, "{}", fake.log);
            }
        }
    }

    #[test]
    fn nothing_runs_after_a_failure() {
        assert_eq!(
            schedule([Some(1), None], 20),
            ("a0 a1 b0".to_owned(), vec![0, 0])
        );
    }
}
