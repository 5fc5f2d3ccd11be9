//! Joins what was measured with what was simulated, into the figures that every output shows.

use exercise::{Floor, KernelTime};
use gpu_common::model::Term;
use gpu_common::occupancy::{Block, Occupancy};
use gpu_common::{LaunchProfile, text};
use grader::report::{self, with_tilde};
use grader::{Profile, SimulatedKernel, SimulatedRun};

use crate::advice::{Advice, advise};
use crate::figures::{kernel_name, limits, percent};

const HEADINGS: [&str; 9] = [
    "Kernel",
    "Launches",
    "Time (ms)",
    "Share",
    "Block",
    "Registers",
    "Shared bytes",
    "Occupancy",
    "Bound by",
];

/// One solution's profile, ready to be shown.
pub struct Summary {
    /// What it was made from.
    pub profile: Profile,
    /// The whole run's time, unless it could be neither measured nor estimated.
    pub(crate) ms: Option<f64>,
    pub(crate) floor: Option<Floor>,
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) advice: Vec<Advice>,
}

/// All the launches of a kernel. An estimate has rows for fills and copies too.
pub(crate) struct Kernel {
    pub(crate) time: KernelTime,
    pub(crate) detail: Option<KernelDetail>,
}

/// What the simulator knows of a kernel. The block is that of its longest launch.
pub(crate) struct KernelDetail {
    pub(crate) block: Block,
    pub(crate) occupancy: Occupancy,
    pub(crate) bound_by: Term,
    pub(crate) counted: LaunchProfile,
}

impl Summary {
    /// Sums a profile by kernel, and works out the advice.
    pub fn of(profile: Profile) -> Self {
        let run = profile.simulated.as_ref();
        let (ms, floor, times) = match (&profile.measured, run) {
            (Some(card), _) => (Some(card.ms), card.floor, card.kernels.clone()),
            (None, Some(run)) => (Some(run.ms), Some(run.floor), estimated_times(run)),
            (None, None) => (None, None, Vec::new()),
        };
        let kernel = |time: KernelTime| Kernel {
            detail: run.and_then(|it| detail(it, &time.name)),
            time,
        };
        let kernels = times.into_iter().map(kernel).collect();
        let advice = run
            .zip(profile.source.as_ref())
            .map(|(run, source)| advise(run, source));
        Self {
            ms,
            floor,
            kernels,
            advice: advice.unwrap_or_default(),
            profile,
        }
    }

    /// Whether the solution is right, and has a time.
    pub fn is_sound(&self) -> bool {
        self.ms.is_some() && self.profile.outcome.is_correct()
    }

    pub(crate) fn is_estimated(&self) -> bool {
        self.profile.measured.is_none() && self.profile.simulated.is_some()
    }

    /// The run's time beside the floor, or what stood in the way of a profile.
    pub(crate) fn headline(&self) -> String {
        let Profile { outcome, case, .. } = &self.profile;
        let Some(ms) = self.ms else {
            return format!("{}; there is no profile.", report::summary(outcome));
        };
        let floor = self.floor.map(|floor| {
            let arithmetic = floor.arithmetic.map(|_| {
                format!(
                    ", and its arithmetic alone {} ms",
                    self.time(floor.arithmetic_ms)
                )
            });
            format!(
                " Moving its data once would take {} ms{}.",
                self.time(floor.memory_ms),
                arithmetic.unwrap_or_default()
            )
        });
        let wrong = if outcome.is_correct() {
            ""
        } else {
            " It has errors: mend those first."
        };
        format!(
            "{} takes {} ms on case {case}.{}{wrong}",
            outcome.problem,
            self.time(ms),
            floor.unwrap_or_default()
        )
    }

    /// Where the figures come from.
    pub(crate) fn basis(&self) -> Option<String> {
        let run = self.profile.simulated.as_ref()?;
        let times = match self.is_estimated() {
            true => format!("A figure with a ~ is the simulator's estimate for this card: {}.", run.card.name),
            false => "Times are measured; the counters, the bounds and the advice come from the simulator.".to_owned(),
        };
        let input = match run.divisor {
            1 => "the whole input".to_owned(),
            divisor => format!("1/{} of the input", text::count(divisor as u64)),
        };
        Some(format!(
            "{times}\nLines were counted on {input}, and a large grid may have been sampled."
        ))
    }

    /// The headings, and a record for each kernel.
    pub(crate) fn table(&self) -> Vec<Vec<String>> {
        let records = self.kernels.iter().map(|kernel| self.record(kernel));
        [HEADINGS.map(str::to_owned).to_vec()]
            .into_iter()
            .chain(records)
            .collect()
    }

    /// The counters of the solution's own kernels. One that the problem runs has no source here.
    pub(crate) fn counted(&self) -> impl Iterator<Item = &LaunchProfile> {
        let has_text = |file: &str, line| {
            self.profile
                .source
                .iter()
                .any(|it| !it.place(file, line).text.is_empty())
        };
        let counted = self
            .kernels
            .iter()
            .filter_map(|it| Some(&it.detail.as_ref()?.counted));
        counted.filter(move |kernel| kernel.lines.iter().any(|it| has_text(&it.file, it.line)))
    }

    fn record(&self, Kernel { time, detail }: &Kernel) -> Vec<String> {
        let all_ms: f64 = self.kernels.iter().map(|kernel| kernel.time.ms).sum();
        let share = percent(time.ms / all_ms.max(f64::MIN_POSITIVE));
        let mut record = vec![
            kernel_name(&time.name).to_owned(),
            text::count(time.launches),
            self.time(time.ms),
            with_tilde(self.is_estimated(), share),
        ];
        if let Some(KernelDetail {
            block,
            occupancy,
            bound_by,
            ..
        }) = detail
        {
            let registers = if block.registers > 0 {
                block.registers.to_string()
            } else {
                "-".to_owned()
            };
            let limit = (occupancy.fraction() < 1.0).then(|| format!(" ({})", limits(occupancy)));
            record.extend([
                block.threads.to_string(),
                registers,
                text::count(block.shared_bytes.into()),
                percent(occupancy.fraction()) + &limit.unwrap_or_default(),
                bound_by.to_string(),
            ]);
        }
        record.resize(HEADINGS.len(), "-".to_owned());
        record
    }

    fn time(&self, ms: f64) -> String {
        with_tilde(self.is_estimated(), format!("{ms:.4}"))
    }
}

fn estimated_times(run: &SimulatedRun) -> Vec<KernelTime> {
    let time = |SimulatedKernel { estimate, .. }: &SimulatedKernel| KernelTime {
        name: estimate.name.clone(),
        launches: estimate.launches.round() as u64,
        ms: estimate.ms,
    };
    run.kernels
        .iter()
        .map(time)
        .filter(|it| it.ms > 0.0)
        .collect()
}

fn detail(run: &SimulatedRun, name: &str) -> Option<KernelDetail> {
    let kernel = run.kernels.iter().find(|it| it.estimate.name == name)?;
    let block = kernel.longest.block();
    Some(KernelDetail {
        counted: kernel.counted.clone()?,
        block,
        occupancy: run.card.card().sm.occupancy(block),
        bound_by: kernel.estimate.terms.ranked()[0].0,
    })
}
