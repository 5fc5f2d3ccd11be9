//! Finds out where a solution's time goes: by kernel, and by line of source.

use std::collections::BTreeMap;

use exercise::{Breakdown, Entry, EstimatePlan, Selection, Status, Verdict, miniature_name};
use gpu_common::model::CardProfile;
use gpu_common::{Counters, LaunchProfile, Result, Source, text};

use crate::examination::{Examination, is_fit_for_a_card, reason_of};
use crate::outcome::Listing;
use crate::worker::{Reply, Request};
use crate::{Assignment, Examiner, Outcome, Rung, Scope, SimulatedRun, rungs};

/// One solution on one case.
pub struct Profile {
    /// The case.
    pub case: String,
    /// The check that came first, on the case or on its miniature.
    pub outcome: Outcome,
    /// The source, if there is one.
    pub source: Option<Source>,
    /// What the simulator counted, and the estimates that follow from it.
    pub simulated: Option<SimulatedRun>,
    /// What a card measured.
    pub measured: Option<Breakdown>,
    /// The other solutions, if a page is to draw them on a roofline.
    pub rungs: Vec<Rung>,
}

impl Examiner {
    /// Checks a solution on a small case. If it runs to its end there, it is profiled on `case`.
    pub fn profile(
        &self,
        assignment: &Assignment,
        selection: Result<Selection>,
        case: &str,
    ) -> Result<Profile> {
        let (outcome, entry) = self.check_keeping_entry(
            assignment,
            selection,
            Scope::Case(&small_case(assignment, case)),
        )?;
        let mut profile = Profile {
            case: case.to_owned(),
            source: entry.as_ref().map(|entry| entry.source.clone()),
            outcome,
            simulated: None,
            measured: None,
            rungs: Vec::new(),
        };
        if let Some(entry) =
            entry.filter(|_| profile.outcome.checked.iter().all(|it| ran(&it.verdict)))
        {
            self.fill_in(&mut profile, assignment, entry)?;
        }
        Ok(profile)
    }

    fn fill_in(&self, profile: &mut Profile, assignment: &Assignment, entry: Entry) -> Result<()> {
        let mut examination = Examination::new(self, assignment, entry)?;
        let (notes, mut card) = (&mut profile.outcome.notes, self.card_profile.clone());
        if self.has_card() {
            match examination.break_down(&profile.case, examination.entry.clone())? {
                Ok(measured) => {
                    // Registers and occupancy are to be those of the card that is here.
                    (card.capability, card.multiprocessors) =
                        (measured.capability, measured.multiprocessors);
                    profile.measured = Some(measured);
                }
                Err(reason) => notes.push(format!("nothing was measured on the card: {reason}")),
            }
        }
        match simulate(&mut examination, &profile.case, card)? {
            Ok(run) => profile.simulated = Some(run),
            Err(reason) => notes.push(format!("nothing was counted: {reason}")),
        }
        let has_arithmetic = |run: &SimulatedRun| run.floor.arithmetic.is_some();
        if self.illustrates && profile.simulated.as_ref().is_some_and(has_arithmetic) {
            profile.rungs = rungs::gather(&mut examination, &profile.case)?;
            notes.append(&mut examination.notes);
        }
        Ok(())
    }
}

/// The scored case to profile when none is named: the second, as the first is often trivial.
pub fn typical_case(assignment: &Assignment) -> &str {
    let cases = &assignment.cases;
    cases.get(1).or(cases.first()).map_or("", String::as_str)
}

/// A rough measure of a line's work: its instructions, its sectors and its bank conflicts.
pub fn line_work(counters: &Counters) -> u64 {
    counters.warp_instructions + counters.sectors() + counters.bank_conflicts
}

/// Each line's counters, by file and number. What a line of another file does counts both there
/// and at its call.
pub fn lines_with_calls(profile: &LaunchProfile) -> BTreeMap<(&str, u32), Counters> {
    let mut lines = profile.sum_by(|it| Some(it.charged_line()));
    for (line, counters) in profile.sum_by(|it| it.caller.is_some().then(|| it.own_line())) {
        *lines.entry(line).or_default() += counters;
    }
    lines
}

/// Counts a miniature that has been checked. Nothing that goes wrong here may touch the marks.
pub(crate) fn listing(examination: &mut Examination<'_>) -> Listing {
    let case = miniature_name(typical_case(examination.assignment));
    let has_run = examination
        .checked
        .iter()
        .any(|it| it.case == case && ran(&it.verdict));
    let card = examination.examiner.card_profile.clone();
    let kernels = match has_run.then(|| simulate(examination, &case, card)) {
        Some(Ok(Ok(run))) => run
            .kernels
            .into_iter()
            .filter_map(|it| it.counted)
            .collect(),
        _ => Vec::new(),
    };
    Listing {
        source: examination.entry.source.clone(),
        case,
        kernels,
    }
}

/// The case itself if it is a small one, or else its miniature.
fn small_case(Assignment { exercise, .. }: &Assignment, case: &str) -> String {
    let is_awkward = exercise
        .awkward_case_names()
        .iter()
        .any(|name| text::same_name(name, case));
    match is_awkward || exercise.require_scored_case(case).is_err() {
        true => case.to_owned(),
        false => miniature_name(case),
    }
}

fn ran(verdict: &Verdict) -> bool {
    matches!(verdict.status, Status::Correct | Status::Wrong) && is_fit_for_a_card(verdict)
}

fn simulate(
    examination: &mut Examination<'_>,
    case: &str,
    card: CardProfile,
) -> Result<Result<SimulatedRun, String>> {
    let plan = Box::new(EstimatePlan {
        counters: true,
        ..EstimatePlan::new(
            examination.examiner.platform().compiler,
            card,
            examination.examiner.seed,
        )
    });
    let request = Request::Simulate {
        subject: examination.subject(case),
        entry: examination.entry.clone(),
        plan,
    };
    match examination.ask(case, request)? {
        Reply::Simulated(run) => Ok(run),
        other => reason_of(other).map(Err),
    }
}
