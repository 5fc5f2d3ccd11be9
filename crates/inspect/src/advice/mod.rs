//! Picks the few things that cost most, and puts them in plain words.
//!
//! Each rule looks for one fault in the counters. It prices the fault at the share that it has of
//! some term of the time model, so a fault in a part of the card that is idle anyway goes unsaid.

mod execution;
mod memory;
mod run;

use gpu_common::model::{CardProfile, Demand, Term};
use gpu_common::{Counters, LaunchProfile, Place, Source, text};
use grader::{KernelSurvey, Survey};

const MOST_SHOWN: usize = 3;
/// A fault that costs less of the run than this is not worth a student's time.
const LEAST_SHARE: f64 = 0.08;

const RULES: [fn(&Evidence<'_>) -> Option<Advice>; 12] = [
    memory::coalescing,
    memory::narrow_accesses,
    memory::bank_conflicts,
    memory::atomics,
    memory::local_memory,
    execution::divergence,
    execution::slow_arithmetic,
    execution::long_threads,
    execution::short_threads,
    execution::barriers,
    execution::occupancy,
    execution::idle_card,
];

/// One thing that costs time.
pub(super) struct Advice {
    /// The rule's name.
    pub(super) kind: &'static str,
    /// What happens, with its figures.
    pub(super) message: String,
    /// What to try.
    pub(super) remedy: &'static str,
    /// The line that the message is about, then those of other kernels with the same fault.
    pub(super) places: Vec<Place>,
    /// Roughly what it costs. This ranks advice, and is too rough to show.
    ms: f64,
}

/// At least one piece of advice, the costliest first.
pub(super) fn advise(survey: &Survey, source: &Source) -> Vec<Advice> {
    let kernels = survey
        .kernels
        .iter()
        .filter_map(|kernel| Evidence::new(kernel, &survey.card, source));
    let mut found: Vec<Advice> = kernels
        .flat_map(|kernel| RULES.map(|rule| rule(&kernel)))
        .flatten()
        .collect();
    found.extend(
        [
            run::launches(survey),
            run::passes(survey),
            run::copies(survey),
        ]
        .into_iter()
        .flatten(),
    );

    let mut advice = merged(found);
    advice.retain(|it| it.ms >= LEAST_SHARE * survey.ms);
    advice.truncate(MOST_SHOWN);
    if advice.is_empty() || run::is_near_the_floor(survey) {
        return vec![run::bound(survey)];
    }
    advice
}

/// Makes one piece of advice of each kind, in the words of its costliest.
fn merged(mut found: Vec<Advice>) -> Vec<Advice> {
    let costliest_first = |a: &Advice, b: &Advice| b.ms.total_cmp(&a.ms);
    found.retain(|it| it.ms.is_finite());
    found.sort_by(costliest_first);
    let mut merged: Vec<Advice> = Vec::new();
    for mut advice in found {
        let Some(first) = merged.iter_mut().find(|it| it.kind == advice.kind) else {
            merged.push(advice);
            continue;
        };
        advice
            .places
            .retain(|place| advice.ms >= LEAST_SHARE * first.ms && !first.places.contains(place));
        first.places.extend(advice.places);
        first.ms += advice.ms;
    }
    merged.sort_by(costliest_first);
    merged
}

impl Advice {
    /// Its lines, each after its file and its number.
    pub(super) fn excerpt(&self) -> Vec<String> {
        let line = |place: &Place| format!("{}:{} | {}", place.file, place.line, place.text.trim());
        self.places.iter().map(line).collect()
    }
}

/// What the rules know of one kernel.
struct Evidence<'a> {
    name: &'a str,
    survey: &'a KernelSurvey,
    counted: &'a LaunchProfile,
    total: &'a Counters,
    /// Its longest launch, at full size.
    launch: &'a Demand,
    card: &'a CardProfile,
    source: &'a Source,
}

impl<'a> Evidence<'a> {
    fn new(survey: &'a KernelSurvey, card: &'a CardProfile, source: &'a Source) -> Option<Self> {
        let counted = survey.counted.as_ref()?;
        Some(Self {
            name: &counted.kernel,
            survey,
            counted,
            total: &counted.total,
            launch: &survey.longest,
            card,
            source,
        })
    }

    /// The time of the largest of `terms`.
    fn ms(&self, terms: &[Term]) -> f64 {
        let times = terms
            .iter()
            .map(|&term| self.survey.estimate.terms.ms(term));
        times.fold(0.0, f64::max)
    }

    /// The line with the most of something, unless none has any.
    fn worst(&self, amount: impl Fn(&Counters) -> u64) -> Option<(Vec<Place>, &'a Counters)> {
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
    fn thread_length(&self) -> f64 {
        self.launch.warp_instructions()
            / (self.launch.blocks() * f64::from(self.launch.block().warps())).max(1.0)
    }
}

fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

fn count(number: f64) -> String {
    text::count(number.round() as u64)
}

/// A count to two significant figures.
fn roughly(number: f64) -> String {
    let unit = 10_f64.powf((number.log10().floor() - 1.0).max(0.0));
    count((number / unit).round() * unit)
}
