//! What a rule is given, and what it gives.

use gpu_common::model::{CardProfile, Demand, Term};
use gpu_common::{Counters, LaunchProfile, Place, Source};
use grader::SimulatedKernel;

use crate::figures::kernel_name;

/// One thing that costs time.
pub(crate) struct Advice {
    /// The rule's name.
    pub(crate) kind: &'static str,
    /// What happens, with its figures.
    pub(crate) message: String,
    /// What to try.
    pub(crate) remedy: &'static str,
    /// The line that the message is about, then those of other kernels with the same fault.
    pub(crate) places: Vec<Place>,
    /// Roughly what it costs. This ranks advice, and is too rough to show.
    pub(super) ms: f64,
}

impl Advice {
    /// Its lines, each after its file and its number.
    pub(crate) fn excerpt(&self) -> Vec<String> {
        let line = |place: &Place| format!("{}:{} | {}", place.file, place.line, place.text.trim());
        self.places.iter().map(line).collect()
    }
}

/// What the rules know of one kernel.
pub(super) struct Evidence<'a> {
    pub(super) name: &'a str,
    pub(super) kernel: &'a SimulatedKernel,
    pub(super) counted: &'a LaunchProfile,
    pub(super) total: &'a Counters,
    /// Its longest launch, at full size.
    pub(super) launch: &'a Demand,
    pub(super) card: &'a CardProfile,
    pub(super) source: &'a Source,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(
        kernel: &'a SimulatedKernel,
        card: &'a CardProfile,
        source: &'a Source,
    ) -> Option<Self> {
        let counted = kernel.counted.as_ref()?;
        Some(Self {
            name: kernel_name(&counted.kernel),
            kernel,
            counted,
            total: &counted.total,
            launch: &kernel.longest,
            card,
            source,
        })
    }

    /// The time of the largest of `terms`.
    pub(super) fn ms(&self, terms: &[Term]) -> f64 {
        let times = terms
            .iter()
            .map(|&term| self.kernel.estimate.terms.ms(term));
        times.fold(0.0, f64::max)
    }

    /// The line with the most of something, unless none has any.
    pub(super) fn worst(
        &self,
        amount: impl Fn(&Counters) -> u64,
    ) -> Option<(Vec<Place>, &'a Counters)> {
        let lines = self
            .counted
            .lines
            .iter()
            .filter(|it| amount(&it.counters) > 0);
        let worst = lines.max_by_key(|it| (it.line > 0, amount(&it.counters)))?;
        let place = Some(self.source.place(&worst.file, worst.line)).filter(|it| it.line > 0);
        Some((place.into_iter().collect(), &worst.counters))
    }

    /// The instructions of an average warp of its longest launch.
    pub(super) fn thread_length(&self) -> f64 {
        self.launch.warp_instructions()
            / (self.launch.blocks() * f64::from(self.launch.block().warps())).max(1.0)
    }
}
