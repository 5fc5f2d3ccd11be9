//! Feeds a built-in problem's CPU twins and solutions to a benchmark harness such as criterion.

use std::time::Instant;

use exercise::bench::{Runs, each_solution};
use gpu_common::{Device, Result};

use crate::built_in::Cores;
use crate::input::Input;
use crate::problem::ManifestProblem;

impl ManifestProblem {
    /// Calls `bench` with a name and a way to time it: for each CPU twin, and on a card for each solution.
    pub fn bench(
        &self,
        card: Option<&Device>,
        input: &Input,
        mut bench: impl FnMut(&str, Runs<'_>),
    ) -> Result<()> {
        if let Some(twin) = self.twin() {
            let mut outputs = input.blank_outputs();
            for (name, cores) in [("cpu-serial", Cores::One), ("cpu-rayon", Cores::All)] {
                bench(name, &mut |runs| {
                    let start = Instant::now();
                    (0..runs).for_each(|_| twin(cores, input, &mut outputs));
                    start.elapsed()
                });
            }
        }
        card.map_or(Ok(()), |card| each_solution(self, card, input, bench))
    }
}
