//! What the rules know of one kernel.

use gpu_common::model::{CardProfile, Count, Demand};
use gpu_common::occupancy::Occupancy;
use gpu_common::{Counters, LaunchProfile, LineCounters, Place, Source};
use grader::{SimulatedKernel, SimulatedRun};

use crate::figures::kernel_name;

/// Its counters are of a shrunken input, or of a sample of its blocks. Its launches are at full size.
pub(super) struct Evidence<'a> {
    pub(super) name: &'a str,
    pub(super) counted: &'a LaunchProfile,
    pub(super) total: &'a Counters,
    /// Its longest launch.
    pub(super) launch: &'a Demand,
    pub(super) card: &'a CardProfile,
    launches: Vec<&'a Demand>,
    source: &'a Source,
}

impl<'a> Evidence<'a> {
    /// There is none of a fill or a copy.
    pub(super) fn new(
        kernel: &'a SimulatedKernel,
        run: &'a SimulatedRun,
        source: &'a Source,
    ) -> Option<Self> {
        let counted = kernel.counted.as_ref()?;
        let launches = run.demands.iter().filter(|it| it.name == counted.kernel);
        Some(Self {
            name: kernel_name(&counted.kernel),
            counted,
            total: &counted.total,
            launch: &kernel.longest,
            card: &run.card,
            launches: launches.collect(),
            source,
        })
    }

    /// A count over all of its launches.
    pub(super) fn sum(&self, count: Count) -> f64 {
        self.launches.iter().map(|it| it.repeats * it[count]).sum()
    }

    /// What a counter would come to over all of its launches, if it grows as the instructions do.
    pub(super) fn at_full_size(&self, counted: u64) -> f64 {
        counted as f64 * self.sum(Count::Instructions) / self.total.warp_instructions.max(1) as f64
    }

    /// The instructions of an average warp of its longest launch.
    pub(super) fn thread_length(&self) -> f64 {
        self.launch.warp_instructions()
            / (self.launch.blocks() * f64::from(self.launch.block().warps())).max(1.0)
    }

    pub(super) fn occupancy(&self) -> Occupancy {
        self.card.card().sm.occupancy(self.launch.block())
    }

    /// The sum of the lines that are `wanted`.
    pub(super) fn lines(&self, wanted: impl Fn(&LineCounters) -> bool) -> Counters {
        let lines = self.counted.lines.iter().filter(|it| wanted(it));
        lines.map(|it| it.counters).sum()
    }

    /// The line with the most of something, unless none has any. A helper's comes after its call.
    pub(super) fn worst(
        &self,
        amount: impl Fn(&Counters) -> u64,
    ) -> Option<(Vec<Place>, Counters)> {
        let lines = self
            .counted
            .sum_by(|it| Some((it.charged_line(), it.own_line())));
        let lines = lines.into_iter().filter(|(_, it)| amount(it) > 0);
        let ((call, own), worst) = lines.max_by_key(|((_, own), it)| (own.1 > 0, amount(it)))?;
        let mut places: Vec<Place> = [call, own]
            .into_iter()
            .flat_map(|it| self.place(it))
            .collect();
        places.dedup();
        Some((places, worst))
    }

    /// The line of the kernel's own file with the most of something, counting all that it calls,
    /// and only what is `wanted`.
    pub(super) fn worst_with_calls(
        &self,
        wanted: impl Fn(&LineCounters) -> bool,
        amount: impl Fn(&Counters) -> u64,
    ) -> Option<((&'a str, u32), Counters)> {
        let lines = self
            .counted
            .sum_by(|it| wanted(it).then(|| it.charged_line()));
        let lines = lines.into_iter().filter(|(_, it)| amount(it) > 0);
        lines.max_by_key(|((_, number), it)| (*number > 0, amount(it)))
    }

    /// Looks up a line, unless it stands for code that has none.
    pub(super) fn place(&self, (file, number): (&str, u32)) -> Option<Place> {
        (number > 0).then(|| self.source.place(file, number))
    }
}
