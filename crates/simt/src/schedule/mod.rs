//! Runs a grid with its observers, and gathers what they saw.
//!
//! The result is always that of the serial schedule, whatever the number of cores. A launch is first
//! tried on all of them, and is undone and run again if that turns out to have made a difference.

pub(crate) mod hang;
mod parallel;
pub(crate) mod serial;

use diagnostic::Kind;

use crate::exec::{Deferred, Executor, Heap, Launch, Log, Shelf, Stop};
use crate::finding::Findings;
use crate::kernel::PlaceId;
use crate::observe::aliases::AliasChecker;
use crate::observe::counters::{self, Tally};
use crate::observe::footprint::Footprint;
use crate::observe::in_flight::CopyChecker;
use crate::observe::meetings::MeetingChecker;
use crate::observe::race::{Inquiry, RaceChecker};
use crate::observe::touches::{self, Touched, Touches};
use crate::observe::uninit::{JunkLog, JunkTracker, OriginNumbers};
use crate::observe::{Lessons, Observer};
use crate::{Checks, Finding, LaunchError, LaunchProfile, Monitor, Options};

/// A grid of fewer warps is over before other cores would have woken.
const FEWEST_PARALLEL_WARPS: u64 = 64;

/// Everyone who may watch a launch.
type Observers<'a> = (
    (Option<Footprint<'a>>, (Option<Tally<'a>>, Option<Touches>)),
    Option<(RaceChecker<'a>, (JunkTracker<'a>, OtherCheckers<'a>))>,
);

type OtherCheckers<'a> = (
    MeetingChecker<'a>,
    (Option<CopyChecker<'a>>, Option<AliasChecker<'a>>),
);

/// How to run a launch. An attempt that fails corrects it for the next.
pub(crate) struct Plan<'a> {
    pub(crate) options: Options,
    pub(crate) origins: &'a OriginNumbers,
    pub(crate) budget: u64,
    pub(crate) heap: Heap,
    /// How many of its blocks the card holds at once.
    pub(crate) room: u32,
    /// The registers of each thread, or 0 if they are not known.
    pub(crate) registers: u32,
    pub(crate) monitor: &'a Monitor,
    /// Whether to note [`Outcome::touched`].
    pub(crate) notes_touches: bool,
    /// Whether its writes are to be undone, however it ends.
    pub(crate) is_rehearsal: bool,
    /// Whether the blocks may be independent.
    pub(crate) is_parallel: bool,
    pub(crate) lessons: Lessons,
    pub(crate) inquiry: Inquiry,
}

impl Plan<'_> {
    pub(crate) fn new_log(&self) -> Log {
        Log {
            heap: self.heap,
            ..Log::default()
        }
    }
}

/// What came of a launch.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) stop: Option<Stop>,
    pub(crate) findings: Findings<PlaceId>,
    pub(crate) junk: JunkLog,
    pub(crate) output: String,
    pub(crate) instructions: u64,
    pub(crate) heap: Heap,
    pub(crate) profile: Option<LaunchProfile>,
    pub(crate) touched: Vec<Touched>,
    pub(crate) wild_accesses: u64,
}

impl Outcome {
    /// Why the launch did not run to its end. What the simulator lacks is no finding against the kernel.
    pub(crate) fn take_error(&mut self) -> Option<LaunchError> {
        let Stop(kind) = self.stop?;
        Some(
            match self.findings.take(|_, it| it.kind == Kind::Unsupported) {
                Some(Finding {
                    message: name,
                    file,
                    line,
                    ..
                }) => LaunchError::Unsupported { name, file, line },
                None => LaunchError::Stopped(kind),
            },
        )
    }
}

/// Tries to run the launch. If it gives no outcome, the caller undoes its writes and tries again.
pub(crate) fn attempt(launch: &Launch, plan: &mut Plan) -> Option<Outcome> {
    let (blocks, cores) = (launch.shape.blocks(), rayon::current_num_threads() as u64);
    let is_worth_it = plan.is_parallel
        && plan.inquiry.doubts().is_none()
        && blocks * launch.shape.block_warps() >= FEWEST_PARALLEL_WARPS;
    let cores = if is_worth_it { cores.min(blocks) } else { 1 };
    let mut executors: Vec<_> = (0..cores)
        .map(|_| new_executor(launch, plan, cores > 1))
        .collect();

    let mut surprises = Lessons::new();
    let (stop, is_valid) = match &mut executors[..] {
        [executor] => (serial::run(executor, plan.room, plan.monitor).err(), true),
        executors => {
            let has_ended = parallel::run(executors, plan.budget, plan.monitor);
            (
                None,
                were_independent(executors, &mut surprises) && has_ended,
            )
        }
    };
    let checkers = executors
        .iter()
        .filter_map(|executor| executor.observer.1.as_ref());
    surprises.extend(checkers.clone().flat_map(|(races, _)| &races.surprises));
    let is_whole = is_valid && surprises.is_empty();
    let is_cut_short = stop.is_some() || executors[0].observer.1.objects();
    let doubts = checkers.map(|(races, _)| &races.doubts);
    let next = is_whole
        .then(|| plan.inquiry.next(doubts, is_cut_short))
        .flatten();
    if is_whole && next.is_none() || plan.monitor.is_cancelled() {
        let deferred = executors.iter_mut().filter_map(|it| it.deferred.take());
        Deferred::carry_out(deferred.filter(|_| is_whole), launch.memory);
        return Some(Outcome {
            stop,
            ..gather(launch, executors)
        });
    }
    drop(executors);
    match next {
        Some(inquiry) => plan.inquiry = inquiry,
        None => plan.is_parallel &= !surprises.is_empty(),
    }
    plan.lessons.extend(surprises);
    None
}

fn new_executor<'a>(
    launch: &'a Launch,
    plan: &'a Plan,
    is_parallel: bool,
) -> Executor<'a, Observers<'a>> {
    let is_checked = plan.options.checks == Checks::All;
    let footprint = is_parallel.then(|| Footprint::new(&plan.lessons));
    let tally = plan.options.counters.then(|| Tally::new(launch.kernel));
    let checkers = is_checked.then(|| {
        (
            RaceChecker::new(launch, &plan.lessons, &plan.inquiry),
            (
                JunkTracker::new(launch, plan.origins, plan.inquiry.doubts()),
                (
                    MeetingChecker::new(launch),
                    (CopyChecker::new(launch), AliasChecker::new(launch)),
                ),
            ),
        )
    });
    let touches = plan.notes_touches.then(Touches::default);
    let observers = ((footprint, (tally, touches)), checkers);
    let mut executor = Executor::new(launch, observers, plan.new_log(), plan.budget);
    executor.scripts = Shelf::open(launch);
    executor.is_undoable = is_parallel || is_checked;
    executor.deferred = (is_parallel && !launch.kernel.signals).then(Deferred::default);
    executor
}

/// Whether the cores did just what one would have. What that depends on is added to `surprises`.
fn were_independent(executors: &[Executor<Observers>], surprises: &mut Lessons) -> bool {
    let footprints = executors.iter().filter_map(|it| it.observer.0.0.as_ref());
    let mut deferred = executors.iter().filter_map(|it| it.deferred.as_ref());
    let mut checkers = executors.iter().filter_map(|it| it.observer.1.as_ref());
    // How a race is explained depends on the atomics that came between its two accesses.
    let is_in_doubt =
        deferred.any(|it| !it.is_empty()) && checkers.any(|(races, _)| !races.findings.is_empty());
    Footprint::are_apart(footprints, executors[0].launch.memory, surprises) && !is_in_doubt
}

fn gather(launch: &Launch, executors: Vec<Executor<Observers>>) -> Outcome {
    let mut outcome = Outcome::default();
    let (mut tallies, mut pieces, mut cores) = (Vec::new(), Vec::new(), Vec::new());
    let is_parallel = executors.len() > 1;
    for Executor {
        observer: ((_, (tally, touches)), checkers),
        log,
        ..
    } in executors
    {
        outcome.findings.absorb(log.findings, 0, |place| place);
        outcome.instructions += log.instructions;
        outcome.heap = log.heap;
        pieces.extend(log.output.pieces);
        tallies.extend(tally);
        cores.extend(touches);
        outcome.wild_accesses += log.wild_accesses;
        if let Some((races, (junk, (meetings, (copies, aliases))))) = checkers {
            let optional = [copies.map(|it| it.findings), aliases.map(|it| it.findings)];
            for findings in optional
                .into_iter()
                .flatten()
                .chain([races.findings, meetings.findings])
            {
                outcome.findings.absorb(findings, 0, |place| place);
            }
            outcome.junk.absorb(junk.log, 0);
        }
    }
    if is_parallel {
        pieces.sort_by_key(|(block, _)| *block);
    }
    outcome.output = pieces.into_iter().map(|(_, text)| text).collect();
    outcome.touched = touches::gather(&cores);
    outcome.profile = (!tallies.is_empty()).then(|| counters::profile(launch, &tallies));
    outcome
}
