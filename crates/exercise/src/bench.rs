//! Feeds a problem's solutions to a benchmark harness such as criterion.

use std::time::Duration;

use gpu_common::{Clock, Device, Result};

use crate::{Definition, Exercise, Program, Trial};

/// Times this many runs and gives their sum, as criterion's `iter_custom` wants.
pub type Runs<'a> = &'a mut dyn FnMut(u64) -> Duration;

/// Opens the card, or says that only the CPU versions will be run.
pub fn card() -> Option<Device> {
    Device::card()
        .inspect_err(|reason| eprintln!("Timing the CPU versions alone: {reason}"))
        .ok()
}

/// Calls `bench` with each solution's name, and a way to time it by events from a cold cache.
///
/// # Panics
///
/// If a run fails in the middle of a benchmark, where no error can be returned.
pub fn each_solution<P: Definition>(
    problem: &P,
    card: &Device,
    input: &P::Input,
    mut bench: impl FnMut(&str, Runs<'_>),
) -> Result<()> {
    let mut trial = Trial::new(problem, card, input)?;
    for solution in problem.solution_names() {
        let program = Program::load(problem, card, &(problem as &dyn Exercise).entry(solution)?)?;
        let mut run = || {
            trial
                .time(&program, Clock::Events)
                .expect("a shipped solution runs")
        };
        bench(solution, &mut |runs| (0..runs).map(|_| run()).sum());
    }
    Ok(())
}
