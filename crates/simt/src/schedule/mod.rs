//! Runs a grid with its observers, and gathers what they saw.
//!
//! The result is always that of the serial schedule, whatever the number of cores. A launch is first
//! tried on all of them, and is undone and run again if that turns out to have made a difference.

pub(crate) mod hang;
mod parallel;
pub(crate) mod serial;

use std::collections::BTreeSet;

use diagnostic::Kind;

use crate::exec::{Executor, Heap, Launch, Log, Stop};
use crate::finding::Findings;
use crate::kernel::PlaceId;
use crate::observe::Observer;
use crate::observe::aliases::AliasChecker;
use crate::observe::counters::{self, Tally};
use crate::observe::footprint::Footprint;
use crate::observe::in_flight::CopyChecker;
use crate::observe::meetings::MeetingChecker;
use crate::observe::race::{Inquiry, RaceChecker};
use crate::observe::touches::{self, Touched, Touches};
use crate::observe::uninit::{JunkLog, JunkTracker, OriginNumbers};
use crate::{Checks, Finding, LaunchError, LaunchProfile, Monitor, Options};

/// A grid of fewer warps is over before other cores would have woken.
const FEWEST_PARALLEL_WARPS: u64 = 64;

/// Everyone who may watch a launch.
type Observers<'a> = (
    (Option<Footprint>, (Option<Tally<'a>>, Option<Touches>)),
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
    /// The regions of the buffers that are known to be both read and written.
    pub(crate) in_place: BTreeSet<u32>,
    pub(crate) inquiry: Inquiry,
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

    let (stop, is_valid) = match &mut executors[..] {
        [executor] => (serial::run(executor, plan.room, plan.monitor).err(), true),
        executors => (
            None,
            parallel::run(executors, plan.budget, plan.monitor) && were_independent(executors),
        ),
    };
    let checkers = executors
        .iter()
        .filter_map(|executor| executor.observer.1.as_ref());
    let surprises: Vec<_> = checkers
        .clone()
        .flat_map(|(races, _)| &races.surprises)
        .copied()
        .collect();
    let is_whole = is_valid && surprises.is_empty();
    let is_cut_short = stop.is_some() || executors[0].observer.1.objects();
    let doubts = checkers.map(|(races, _)| &races.doubts);
    let next = is_whole
        .then(|| plan.inquiry.next(doubts, is_cut_short))
        .flatten();
    if is_whole && next.is_none() || plan.monitor.is_cancelled() {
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
    plan.in_place.extend(surprises);
    None
}

fn new_executor<'a>(
    launch: &'a Launch,
    plan: &'a Plan,
    is_parallel: bool,
) -> Executor<'a, Observers<'a>> {
    let is_checked = plan.options.checks == Checks::All;
    let footprint = is_parallel.then(Footprint::default);
    let tally = plan.options.counters.then(|| Tally::new(launch.kernel));
    let checkers = is_checked.then(|| {
        (
            RaceChecker::new(launch, &plan.in_place, &plan.inquiry),
            (
                JunkTracker::new(launch, plan.origins, plan.inquiry.doubts()),
                (
                    MeetingChecker::new(launch),
                    (CopyChecker::new(launch), AliasChecker::new(launch)),
                ),
            ),
        )
    });
    Executor {
        launch,
        observer: (
            (
                footprint,
                (tally, plan.notes_touches.then(Touches::default)),
            ),
            checkers,
        ),
        log: Log {
            heap: plan.heap,
            ..Log::default()
        },
        budget: plan.budget,
        is_undoable: is_parallel || is_checked,
    }
}

fn were_independent(executors: &[Executor<Observers>]) -> bool {
    let footprints = || {
        executors
            .iter()
            .filter_map(|executor| executor.observer.0.0.as_ref())
    };
    footprints()
        .all(|one| footprints().all(|other| std::ptr::eq(one, other) || !one.disturbs(other)))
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
