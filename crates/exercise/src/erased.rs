//! A problem with its types erased, so that one list can hold them all.

use gpu_common::{Device, Error, Kind, Platform, Result, text};

use crate::case::MINIATURE_SUFFIX;
use crate::estimate::estimate;
use crate::{
    Breakdown, Case, CheckoutFile, Definition, Entry, EstimatePlan, Estimation, FullSize, Info,
    Measurement, Memory, OwnFiles, Plan, Solution, Verdict, check, full_size, timing,
};

const REORDERED: &str = "in this case warps and blocks run out of order, as on a card; if it alone fails, \
                         the code trusts atomics to come in the order of the threads";

/// Where a case is checked.
#[derive(Clone, Copy)]
pub enum Venue<'a> {
    /// On a fresh simulator, with the checks that the case asks for.
    Simulator(Platform),
    /// On this device.
    Device(&'a Device),
}

/// Any [`Definition`]. Its methods fail only for reasons of set-up: a solution's faults are verdicts.
pub trait Exercise: Sync {
    /// Its name, and where its files are.
    fn info(&self) -> Info;
    /// The problems of other parts, whose solutions' files its own may include.
    fn builds_on(&self) -> &'static [Info];
    /// Its file in a checkout of CS149's third assignment, if that course sets it.
    fn checkout_file(&self) -> Option<CheckoutFile> {
        None
    }
    /// What it was read from, if it is a course's own and not built in.
    fn own_files(&self) -> Option<&OwnFiles> {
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
    /// Whether this is one of its [reordered cases](Case::reordered).
    fn is_reordered_case(&self, name: &str) -> bool;
    /// Says why there is no case of this name, if there is none.
    fn require_case(&self, name: &str) -> Result<(), String>;
    /// Says why a case of this name cannot be scored, if it cannot.
    fn require_scored_case(&self, name: &str) -> Result<(), String>;
    /// Runs `entry` once on a case.
    fn check(&self, venue: Venue<'_>, entry: &Entry, case: &str, seed: u32) -> Result<Verdict>;
    /// How many elements or items a scored case has, if there is such a case.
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

impl<P: Definition> Exercise for P {
    fn info(&self) -> Info {
        Definition::info(self)
    }

    fn builds_on(&self) -> &'static [Info] {
        Definition::builds_on(self)
    }

    fn checkout_file(&self) -> Option<CheckoutFile> {
        Definition::checkout_file(self)
    }

    fn own_files(&self) -> Option<&OwnFiles> {
        Definition::own_files(self)
    }

    fn launch_note(&self) -> Option<String> {
        Definition::launch_note(self)
    }

    fn solution_names(&self) -> Vec<&'static str> {
        // A handout leaves out the files of some that are listed.
        let names = self.solutions().into_iter().map(|solution| solution.name);
        names.filter(|name| self.info().has_file(name)).collect()
    }

    fn is_meant_to_fail(&self, name: &str) -> bool {
        Solution::named(self, name).is_some_and(|solution| !solution.is_correct)
    }

    fn host_signatures(&self, name: &str) -> Vec<&'static str> {
        Solution::named(self, name).map_or_else(Vec::new, |solution| solution.signatures())
    }

    fn awkward_case_names(&self) -> Vec<String> {
        self.awkward_cases()
            .into_iter()
            .map(|case| case.name)
            .collect()
    }

    fn is_edge_case(&self, name: &str) -> bool {
        let cases = self.awkward_cases();
        cases.iter().any(|case| case.is_edge && case.name == name)
    }

    fn is_reordered_case(&self, name: &str) -> bool {
        find_case(self, name).is_ok_and(|case| case.is_reordered)
    }

    fn require_case(&self, name: &str) -> Result<(), String> {
        find_case(self, name).map(drop)
    }

    fn require_scored_case(&self, name: &str) -> Result<(), String> {
        self.scored_case(name).map(drop)
    }

    fn check(&self, venue: Venue<'_>, entry: &Entry, case: &str, seed: u32) -> Result<Verdict> {
        let case = find_case(self, case).map_err(Error::Setup)?;
        let device = match venue {
            Venue::Simulator(platform) => {
                let simulation = case.simulation.reordered_if(case.is_reordered);
                platform.simulator(simulation.with_budget(self.budgets().small))
            }
            Venue::Device(device) => device.clone(),
        };
        let device = match self.awkward_case_names().contains(&case.name) {
            true => device,
            false => entry.scored_on(device),
        };
        let mut verdict = check::check(self, &device, entry, &case.params, seed)?;
        if case.is_reordered && !device.is_card() {
            let wrong = verdict
                .diagnostics
                .iter_mut()
                .filter(|it| it.kind == Kind::Output);
            wrong.for_each(|it| it.notes.push(REORDERED.to_owned()));
        }
        Ok(verdict)
    }

    fn full_size(&self, case: &str) -> Option<usize> {
        let params = self.scored_case(case).ok()?;
        Some(self.scaled(&params, 0).len)
    }

    fn check_full_size(
        &self,
        platform: Platform,
        entry: &Entry,
        case: &str,
        seed: u32,
        memory: Memory,
    ) -> Result<FullSize> {
        let case = find_case(self, case).map_err(Error::Setup)?;
        full_size::check(
            self,
            platform,
            entry,
            &self.scaled(&case.params, seed),
            memory,
        )
    }

    fn time(
        &self,
        card: &Device,
        entries: &[Entry],
        case: &str,
        plan: Plan,
    ) -> Result<Measurement> {
        let case = find_case(self, case).map_err(Error::Setup)?;
        let card = entries
            .iter()
            .fold(card.clone(), |card, it| it.scored_on(card));
        timing::measure(self, &card, entries, &case.params, plan)
    }

    fn estimate(&self, entries: &[Entry], case: &str, plan: &EstimatePlan) -> Result<Estimation> {
        let Case { name, params, .. } = find_case(self, case).map_err(Error::Setup)?;
        estimate(self, entries, (&name, &params), plan)
    }

    fn break_down(&self, card: &Device, entry: &Entry, case: &str, seed: u32) -> Result<Breakdown> {
        let case = find_case(self, case).map_err(Error::Setup)?;
        timing::break_down(
            self,
            &entry.scored_on(card.clone()),
            entry,
            &case.params,
            seed,
        )
    }
}

/// The case of any kind that has this name.
fn find_case<P: Definition>(problem: &P, name: &str) -> Result<Case<P::Params>, String> {
    let mut awkward = problem.awkward_cases();
    if let Some(index) = awkward
        .iter()
        .position(|case| text::same_name(&case.name, name))
    {
        return Ok(awkward.swap_remove(index));
    }
    let found = match name.strip_suffix(MINIATURE_SUFFIX) {
        Some(scored) => problem
            .scored_case(scored)
            .map(|params| Case::new(name, problem.miniature(&params))),
        None => problem
            .scored_case(name)
            .map(|params| Case::new(name, params)),
    };
    found.map_err(|reason| {
        let small = text::suggest(name, awkward.iter().map(|case| case.name.as_str()));
        format!(
            "{} has no case `{name}`: {reason}. For a small case, {small}",
            problem.info().name
        )
    })
}
