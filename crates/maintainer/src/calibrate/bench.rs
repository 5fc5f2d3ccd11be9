//! Times the kernels of `benchmarks.cu`.

use gpu_common::{Argument, Buffer, Clock, Device, Module, Result, Shape, Source};

const SOURCE: &str = include_str!("benchmarks.cu");

/// How many runs each time is the median of.
const RUNS: usize = 15;
/// The array that the kernels work on is this many times the size of L2, so that hits are rare.
const ARRAY_OVER_L2: u64 = 20;
pub(super) const LINE_BYTES: u64 = 128;

/// A card, with the benchmarks and their array on it.
pub(super) struct Bench<'a> {
    pub(super) card: &'a Device,
    pub(super) zeros: Buffer<u32>,
    module: Module,
}

impl<'a> Bench<'a> {
    pub(super) fn new(card: &'a Device) -> Result<Self> {
        let bytes = (card.properties().l2_bytes * ARRAY_OVER_L2)
            .next_power_of_two()
            .min(1 << 30);
        let module = card.load(&Source::from_text("benchmarks.cu", SOURCE))?;
        let zeros = card.buffer("zeros", bytes as usize / 4)?;
        module.launcher().fill(*zeros, 0)?;
        Ok(Self {
            card,
            zeros,
            module,
        })
    }

    /// The lines in the whole array.
    pub(super) fn lines(&self) -> u32 {
        (4 * self.zeros.len() as u64 / LINE_BYTES) as u32
    }

    /// Queues a kernel. Those that walk through memory take a count of `lines`.
    pub(super) fn launch(
        &self,
        kernel: &str,
        shape: Shape,
        rounds: u32,
        lines: Option<u32>,
    ) -> Result<()> {
        let mut arguments: Vec<&dyn Argument> = vec![&*self.zeros, &rounds];
        arguments.extend(lines.as_ref().map(|lines| lines as &dyn Argument));
        self.module.launcher().launch(kernel, shape, &arguments)
    }

    /// The nanoseconds of one round of a kernel, once it has had `rounds` to settle.
    pub(super) fn round_ns(
        &self,
        kernel: &str,
        shape: Shape,
        rounds: u32,
        lines: Option<u32>,
    ) -> Result<f64> {
        self.slope_ns(Clock::Events, rounds, |rounds| {
            self.launch(kernel, shape, rounds, lines)
        })
    }

    /// The nanoseconds that each unit of `work` adds, from `count` units to three times as many.
    pub(super) fn slope_ns(
        &self,
        clock: Clock,
        count: u32,
        work: impl Fn(u32) -> Result<()>,
    ) -> Result<f64> {
        let more = self.median_ns(clock, || work(3 * count))?;
        Ok((more - self.median_ns(clock, || work(count))?) / f64::from(2 * count))
    }

    pub(super) fn median_ns(&self, clock: Clock, work: impl Fn() -> Result<()>) -> Result<f64> {
        let times = (0..RUNS).map(|_| self.card.time(clock, &work));
        let mut times = times.collect::<Result<Vec<_>>>()?;
        times.sort();
        Ok(times[RUNS / 2].as_nanos() as f64)
    }
}

#[cfg(test)]
mod tests {
    use gpu_common::{Target, compile};

    use super::*;

    #[test]
    fn the_benchmarks_compile_for_old_and_new_cards() {
        for capability in [75, 90] {
            let compiled = compile(
                gpu_common::CompilerChoice::Auto,
                &Source::from_text("benchmarks.cu", SOURCE),
                Target::Card(capability),
            );
            assert!(!compiled.unwrap().cubin.is_empty());
        }
    }
}
