//! Estimates one scored row's times, where there is no card to time it on.

use exercise::{Entry, Estimate, EstimatePlan, FailedSize, NoEstimate, TUNED, Timing};
use gpu_common::Result;

use crate::examination::Examination;
use crate::outcome::Allocating;
use crate::timed::Times;
use crate::worker::{Reply, Request, wrong_reply};

/// Where each solution stands among a request's entries. The reference is the first.
struct Places {
    own: Option<usize>,
    tuned: Option<usize>,
}

/// Has work start on every scored case's estimate, as things stand.
pub(crate) fn foresee(examination: &mut Examination<'_>) -> Result<()> {
    let cases = examination.assignment.cases.iter();
    let requests = cases.map(|case| Ok(request(examination, case)?.0));
    let requests = requests.collect::<Result<Vec<_>>>()?;
    examination.asker.foresee(requests);
    Ok(())
}

fn request(examination: &Examination<'_>, case: &str) -> Result<(Request, Places)> {
    let Examination {
        examiner,
        assignment,
        ..
    } = examination;
    let (is_right, exercise) = (examination.is_right_so_far(case), assignment.exercise);
    let mut entries = vec![examination.reference()?];
    let own = is_right.then(|| place_of(examination.entry.clone(), &mut entries));
    let tuned = (is_right && exercise.has_solution(TUNED)).then(|| exercise.entry(TUNED));
    let tuned = tuned
        .transpose()?
        .map(|entry| place_of(entry, &mut entries));
    let plan = Box::new(EstimatePlan {
        hopeless: Some(assignment.rule.hopeless()),
        judged: own,
        keeps_others: true,
        ..EstimatePlan::new(
            examiner.platform().compiler,
            examiner.card_profile.clone(),
            examiner.seed,
        )
    });
    let request = Request::Estimate {
        subject: examination.subject(case),
        entries,
        plan,
    };
    Ok((request, Places { own, tuned }))
}

/// Estimates a scored case that has been checked. A wrong answer gets no time.
pub(crate) fn estimate(examination: &mut Examination<'_>, case: &str) -> Result<Times> {
    let (request, Places { own, tuned }) = request(examination, case)?;
    let mut times = Times {
        is_estimated: true,
        ..Times::default()
    };
    let reply = examination.ask(case, request)?;
    examination.asker.progress.inc(1);
    let estimation = match reply {
        Reply::Estimated(estimation) => estimation,
        Reply::Checked(lost) => {
            let reason = lost
                .errors()
                .next()
                .map_or("the simulator stopped", |error| &error.message);
            return Ok(Times {
                remark: Some(no_estimate(reason)),
                ..times
            });
        }
        _ => return Err(wrong_reply()),
    };

    let timing = |place: usize| {
        estimation.entries[place]
            .as_ref()
            .ok()
            .map(|it| timing(it.run.ms))
    };
    (times.reference, times.tuned) = (timing(0), tuned.and_then(timing));
    times.floor_ms = Some(estimation.floor.ms());
    if let Some((own, reference)) = own.zip(times.reference) {
        (times.own, times.remark) = own_time(
            &estimation.entries[own],
            estimation.impossible_ms,
            examination.assignment.rule.hopeless() * reference.ms,
        );
        if matches!(&estimation.entries[own], Ok(it) if it.allocates) {
            times.allocating = Allocating::Unmeasured;
        }
    }
    if let Some(failure) = estimation.failure {
        record(examination, case, failure);
    }
    Ok(times)
}

/// A fault in a run behind an estimate is the scored case's, unless some larger run was right.
/// Then it counts as an awkward case's would, under a name such as `1000000/64`.
fn record(examination: &mut Examination<'_>, case: &str, failure: FailedSize) {
    let FailedSize {
        divisor,
        is_outgrown,
        mut verdict,
    } = failure;
    let mut scored = examination.assignment.cases.iter();
    let passed_in_full = scored.any(|it| {
        examination
            .verdict_of(it)
            .is_some_and(|it| it.output_is_right)
    });
    if divisor > 1 && (is_outgrown || passed_in_full) {
        examination.record(&format!("{case}/{divisor}"), verdict);
    } else if examination.verdict_of(case).is_none() {
        for error in verdict.diagnostics.iter_mut().filter(|_| divisor > 1) {
            error
                .notes
                .push(format!("on an input of 1/{divisor} of the case's size"));
        }
        examination.record(case, verdict);
    }
}

/// Adds an entry to the list, unless it is there already, and gives its place.
fn place_of(entry: Entry, entries: &mut Vec<Entry>) -> usize {
    entries
        .iter()
        .position(|known| *known == entry)
        .unwrap_or_else(|| {
            entries.push(entry);
            entries.len() - 1
        })
}

/// The entry's time, and what its row must say of it.
fn own_time(
    outcome: &Result<Estimate, NoEstimate>,
    impossible_ms: f64,
    hopeless_ms: f64,
) -> (Option<Timing>, Option<String>) {
    let cut_off = || {
        Some(
            "cut off once it was too slow for its score to change, so its time is rough".to_owned(),
        )
    };
    match outcome {
        Ok(estimate) if estimate.run.ms < impossible_ms => {
            let reason = "it came out under what the card's memory needs to move the data";
            (None, Some(no_estimate(reason)))
        }
        Ok(estimate) => (
            Some(timing(estimate.run.ms)),
            estimate.is_cut_off.then(cut_off).flatten(),
        ),
        Err(NoEstimate::TooSlow { least_ms }) => {
            (Some(timing(least_ms.max(hopeless_ms.next_up()))), cut_off())
        }
        Err(NoEstimate::Failed(reason)) => (None, Some(no_estimate(reason))),
    }
}

fn no_estimate(reason: &str) -> String {
    format!("no time could be estimated: {reason}")
}

fn timing(ms: f64) -> Timing {
    Timing {
        ms,
        spread: 0.0,
        runs: 0,
    }
}

#[cfg(test)]
mod tests {
    use gpu_common::model::{CardProfile, Demand, RunEstimate};

    use super::*;
    use crate::Rule;

    #[test]
    fn an_estimate_under_the_floor_is_no_time() {
        let estimate = Ok(Estimate {
            run: RunEstimate::new(&CardProfile::h100(), vec![Demand::fill(1 << 20)]),
            divisor: 1,
            is_cut_off: false,
            allocates: false,
            profiles: Vec::new(),
        });
        assert!(own_time(&estimate, 0.0, 9.0).0.is_some());
        let (own, remark) = own_time(&estimate, 1.0, 9.0);
        assert!(own.is_none() && remark.unwrap().contains("the card's memory"));
    }

    #[test]
    fn a_solution_that_never_finishes_the_smallest_input_gets_the_least_score() {
        let too_slow = Err(NoEstimate::TooSlow { least_ms: 0.1 });
        let (own, remark) = own_time(&too_slow, 0.0, Rule::RENDER.hopeless() * 0.5);
        assert_eq!(Rule::RENDER.score(0.5, own.unwrap().ms), 2.0);
        assert!(remark.unwrap().starts_with("cut off"));
    }
}
