//! A problem with its types erased, so that one list can hold them all.

use gpu_common::{Device, Error, Platform, Result, text};

use crate::case::MINIATURE_SUFFIX;
use crate::estimate::estimate;
use crate::{
    Breakdown, Case, CheckoutFile, Entry, EstimatePlan, Estimation, FullSize, Info, Measurement,
    Memory, Plan, Problem, Solution, Verdict, check, full_size, timing,
};

/// Where a case is checked.
#[derive(Clone, Copy)]
pub enum Venue<'a> {
    /// On a fresh simulator, with the checks that the case asks for.
    Simulator(Platform),
    /// On this device.
    Device(&'a Device),
}

/// Any [`Problem`]. Its methods fail only for reasons of set-up: a solution's faults are verdicts.
pub trait Exercise: Sync {
    /// Its name, and where its files are.
    fn info(&self) -> Info;
    /// The problems of other parts, whose solutions' files its own may include.
    fn builds_on(&self) -> &'static [Info];
    /// Its file in a checkout of CS149's third assignment, if that course sets it.
    fn checkout_file(&self) -> Option<CheckoutFile> {
        None
    }
    /// What its starter ends with: how to take over the launches, if a solution can.
    fn launch_note(&self) -> Option<String>;
    /// The names of its embedded solutions.
    fn solution_names(&self) -> Vec<&'static str>;
    /// Whether this embedded solution is there to be seen failing.
    fn is_meant_to_fail(&self, solution: &str) -> bool;
    /// The host functions by which this embedded solution may be run.
    fn host_signatures(&self, solution: &str) -> Vec<&'static str>;
    /// The names of its awkward cases, smallest first.
    fn awkward_case_names(&self) -> Vec<String>;
    /// Whether this is one of its [edge cases](Case::edge_if).
    fn is_edge_case(&self, name: &str) -> bool;
    /// Says why there is no case of this name, if there is none.
    fn require_case(&self, name: &str) -> Result<(), String>;
    /// Says why a case of this name cannot be scored, if it cannot.
    fn require_scored_case(&self, name: &str) -> Result<(), String>;
    /// Runs `entry` once on a case.
    fn check(&self, venue: Venue<'_>, entry: &Entry, case: &str, seed: u32) -> Result<Verdict>;
    /// How many elements a scored case has, if the simulator is to run such cases at full size.
    fn full_size(&self, case: &str) -> Option<usize>;
    /// Runs `entry` on the simulator, on as much of a scored case as fits in `memory`.
    fn check_full_size(
        &self,
        platform: Platform,
        entry: &Entry,
        case: &str,
        seed: u32,
        memory: Memory,
    ) -> Result<FullSize>;
    /// Times `entries` against one another on a card. The first sets the pace for the others.
    fn time(&self, card: &Device, entries: &[Entry], case: &str, plan: Plan)
    -> Result<Measurement>;
    /// Estimates the same times on the simulator.
    fn estimate(&self, entries: &[Entry], case: &str, plan: &EstimatePlan) -> Result<Estimation>;
    /// Times each of an entry's kernels on a card. Here the solution's faults are errors too.
    fn break_down(&self, card: &Device, entry: &Entry, case: &str, seed: u32) -> Result<Breakdown>;
}

impl<P: Problem> Exercise for P {
    fn info(&self) -> Info {
        P::INFO
    }

    fn builds_on(&self) -> &'static [Info] {
        P::BUILDS_ON
    }

    fn checkout_file(&self) -> Option<CheckoutFile> {
        P::CHECKOUT_FILE
    }

    fn launch_note(&self) -> Option<String> {
        P::HOST.map(|host| host.note())
    }

    fn solution_names(&self) -> Vec<&'static str> {
        // A handout leaves out the files of some that are listed.
        let names = Solution::<P>::all().map(|solution| solution.name);
        names.filter(|name| P::INFO.has_file(name)).collect()
    }

    fn is_meant_to_fail(&self, name: &str) -> bool {
        Solution::<P>::named(name).is_some_and(|solution| !solution.is_correct)
    }

    fn host_signatures(&self, name: &str) -> Vec<&'static str> {
        Solution::<P>::named(name).map_or_else(Vec::new, |solution| solution.signatures())
    }

    fn awkward_case_names(&self) -> Vec<String> {
        P::awkward_cases()
            .into_iter()
            .map(|case| case.name)
            .collect()
    }

    fn is_edge_case(&self, name: &str) -> bool {
        let cases = P::awkward_cases();
        cases.iter().any(|case| case.is_edge && case.name == name)
    }

    fn require_case(&self, name: &str) -> Result<(), String> {
        find_case::<P>(name).map(drop)
    }

    fn require_scored_case(&self, name: &str) -> Result<(), String> {
        P::scored_case(name).map(drop)
    }

    fn check(&self, venue: Venue<'_>, entry: &Entry, case: &str, seed: u32) -> Result<Verdict> {
        let case = find_case::<P>(case).map_err(Error::Setup)?;
        let device = match venue {
            Venue::Simulator(platform) => {
                platform.simulator(case.simulation.with_budget(P::INSTRUCTION_BUDGET))
            }
            Venue::Device(device) => device.clone(),
        };
        check::check::<P>(&device, entry, &case.params, seed)
    }

    fn full_size(&self, case: &str) -> Option<usize> {
        let params = P::scored_case(case).ok().filter(|_| P::RUNS_AT_FULL_SIZE)?;
        Some(P::scaled(&params, 0).len)
    }

    fn check_full_size(
        &self,
        platform: Platform,
        entry: &Entry,
        case: &str,
        seed: u32,
        memory: Memory,
    ) -> Result<FullSize> {
        let case = find_case::<P>(case).map_err(Error::Setup)?;
        full_size::check::<P>(platform, entry, &P::scaled(&case.params, seed), memory)
    }

    fn time(
        &self,
        card: &Device,
        entries: &[Entry],
        case: &str,
        plan: Plan,
    ) -> Result<Measurement> {
        let case = find_case::<P>(case).map_err(Error::Setup)?;
        timing::measure::<P>(card, entries, &case.params, plan)
    }

    fn estimate(&self, entries: &[Entry], case: &str, plan: &EstimatePlan) -> Result<Estimation> {
        let case = find_case::<P>(case).map_err(Error::Setup)?;
        estimate::<P>(entries, &case.params, plan)
    }

    fn break_down(&self, card: &Device, entry: &Entry, case: &str, seed: u32) -> Result<Breakdown> {
        let case = find_case::<P>(case).map_err(Error::Setup)?;
        timing::break_down::<P>(card, entry, &case.params, seed)
    }
}

/// The case of any kind that has this name.
fn find_case<P: Problem>(name: &str) -> Result<Case<P::Params>, String> {
    let mut awkward = P::awkward_cases();
    if let Some(index) = awkward
        .iter()
        .position(|case| text::same_name(&case.name, name))
    {
        return Ok(awkward.swap_remove(index));
    }
    let found = match name.strip_suffix(MINIATURE_SUFFIX) {
        Some(scored) => P::scored_case(scored).map(|params| Case::new(name, P::miniature(&params))),
        None => P::scored_case(name).map(|params| Case::new(name, params)),
    };
    found.map_err(|reason| {
        let small = text::suggest(name, awkward.iter().map(|case| case.name.as_str()));
        format!(
            "{} has no case `{name}`: {reason}. For a small case, {small}",
            P::INFO.name
        )
    })
}
