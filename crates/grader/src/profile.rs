//! Finds out where a solution's time goes: by kernel, and by line of source.

use exercise::{Breakdown, Entry, Forecast, Selection, Status, Verdict, miniature_name};
use gpu_common::model::CardProfile;
use gpu_common::{Counters, LaunchProfile, Result, Source, text};

use crate::examiner::{Sitting, is_fit_for_a_card};
use crate::worker::{Reply, Request, wrong_reply};
use crate::{Assignment, Examiner, Outcome, Scope, Survey};

/// One solution on one case.
pub struct Profile {
    /// The case.
    pub case: String,
    /// The check that came first, on the case or on its miniature.
    pub outcome: Outcome,
    /// The source, if there is one.
    pub source: Option<Source>,
    /// What the simulator counted, and the estimates that follow from it.
    pub survey: Option<Survey>,
    /// What a card measured.
    pub measured: Option<Breakdown>,
}

/// A solution's source, for a page to show.
pub(crate) struct Listing {
    /// The source.
    pub(crate) source: Source,
    /// The small case that it was counted on.
    pub(crate) case: String,
    /// Each kernel's counters, if it ran to its end.
    pub(crate) kernels: Vec<LaunchProfile>,
}

impl Examiner {
    /// Checks a solution on a small case. If it runs to its end there, it is profiled on `case`.
    pub fn profile(
        &self,
        assignment: &Assignment,
        selection: Result<Selection>,
        case: &str,
    ) -> Result<Profile> {
        let entry = match &selection {
            Ok(Selection::Entry(entry)) => Some(entry.clone()),
            _ => None,
        };
        let outcome = self.check(
            assignment,
            selection,
            Scope::Case(&small_case(assignment, case)),
        )?;
        let mut profile = Profile {
            case: case.to_owned(),
            source: entry.as_ref().map(|entry| entry.source.clone()),
            outcome,
            survey: None,
            measured: None,
        };
        if let Some(entry) =
            entry.filter(|_| profile.outcome.checked.iter().all(|it| ran(&it.verdict)))
        {
            self.fill_in(&mut profile, assignment, entry)?;
        }
        Ok(profile)
    }

    fn fill_in(&self, profile: &mut Profile, assignment: &Assignment, entry: Entry) -> Result<()> {
        let mut sitting = Sitting::new(self, assignment, entry);
        let (notes, mut card) = (&mut profile.outcome.notes, self.card_profile.clone());
        if self.has_card() {
            match measure(&mut sitting, &profile.case)? {
                Ok(measured) => {
                    // Registers and occupancy are to be those of the card that is here.
                    (card.capability, card.multiprocessors) =
                        (measured.capability, measured.multiprocessors);
                    profile.measured = Some(measured);
                }
                Err(reason) => notes.push(format!("nothing was measured on the card: {reason}")),
            }
        }
        match survey(&mut sitting, &profile.case, card)? {
            Ok(survey) => profile.survey = Some(survey),
            Err(reason) => notes.push(format!("nothing was counted: {reason}")),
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

/// Counts a miniature that has been checked. Nothing that goes wrong here may touch the marks.
pub(crate) fn listing(sitting: &mut Sitting<'_>) -> Listing {
    let case = miniature_name(typical_case(sitting.assignment));
    let has_run = sitting
        .checked
        .iter()
        .any(|it| it.case == case && ran(&it.verdict));
    let card = sitting.examiner.card_profile.clone();
    let kernels = match has_run.then(|| survey(sitting, &case, card)) {
        Some(Ok(Ok(survey))) => survey
            .kernels
            .into_iter()
            .filter_map(|it| it.counted)
            .collect(),
        _ => Vec::new(),
    };
    Listing {
        source: sitting.entry.source.clone(),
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

fn measure(sitting: &mut Sitting<'_>, case: &str) -> Result<Result<Breakdown, String>> {
    let (entry, seed) = (sitting.entry.clone(), sitting.examiner.seed);
    match sitting.ask(case, |subject| Request::BreakDown {
        subject,
        entry,
        seed,
    })? {
        Reply::BrokenDown(measured) => Ok(Ok(measured)),
        other => reason_of(other).map(Err),
    }
}

fn survey(
    sitting: &mut Sitting<'_>,
    case: &str,
    card: CardProfile,
) -> Result<Result<Survey, String>> {
    let entry = sitting.entry.clone();
    let forecast = Box::new(Forecast {
        counters: true,
        ..Forecast::new(
            sitting.examiner.platform().compiler,
            card,
            sitting.examiner.seed,
        )
    });
    match sitting.ask(case, |subject| Request::Survey {
        subject,
        entry,
        forecast,
    })? {
        Reply::Surveyed(survey) => Ok(survey),
        other => reason_of(other).map(Err),
    }
}

/// Why a worker gave a verdict in place of what it was asked for.
fn reason_of(reply: Reply) -> Result<String> {
    let Reply::Checked(verdict) = reply else {
        return Err(wrong_reply());
    };
    let reason = verdict.errors().next().map(|error| error.message.clone());
    Ok(reason.unwrap_or_else(|| verdict.status.to_string()))
}
