//! Times one scored row on the card, and makes sure that the times can be trusted.

use exercise::{Entry, Measurement, Plan, Status, TUNED, Timing, Verdict};
use gpu_common::{Clock, Diagnostic, Error, Kind, Result};

use crate::examination::Examination;
use crate::outcome::Allocating;
use crate::worker::{Reply, Request, wrong_reply};

/// Two medians of one kernel differ by about this much, however steady its runs look.
const LEAST_NOISE: f64 = 0.02;
/// How many times more runs a second measurement makes.
const SECOND_EFFORT: usize = 3;
/// A card is noisy when the reference's quartiles are further apart than both of these.
const NOISY_SPREAD: f64 = 0.1;
const NOISY_MS: f64 = 0.02;

/// A row's times. Any may be missing, if the solution failed.
#[derive(Default)]
pub(crate) struct Times {
    pub(crate) reference: Option<Timing>,
    pub(crate) own: Option<Timing>,
    pub(crate) tuned: Option<Timing>,
    pub(crate) floor_ms: Option<f64>,
    pub(crate) allocating: Allocating,
    pub(crate) is_estimated: bool,
    /// What the row should say of its time.
    pub(crate) remark: Option<String>,
}

impl Times {
    pub(crate) fn is_noisy(&self) -> bool {
        self.reference
            .is_some_and(|it| it.spread > NOISY_SPREAD && it.spread * it.ms > NOISY_MS)
    }
}

/// Times a scored case, and records its verdict in the examination.
pub(crate) fn measure(examination: &mut Examination<'_>, case: &str) -> Result<Times> {
    let plan = Plan {
        times_allocating: examination.entry.source.is_lenient(),
        ..Plan::new(Clock::Host, examination.examiner.seed)
    };
    let (mut times, mut verdict) = time_in_turns(examination, case, plan)?;
    if let (Some(reference), Some(own)) = (times.reference, times.own)
        && verdict.output_is_right
    {
        let noise = LEAST_NOISE.max(reference.spread + own.spread);
        if examination
            .assignment
            .rule
            .is_near_a_step(reference.ms, own.ms, noise)
        {
            (times, verdict) = time_in_turns(
                examination,
                case,
                Plan {
                    rounds: SECOND_EFFORT * plan.rounds,
                    ..plan
                },
            )?;
        }
    }
    examination.record(case, verdict);
    Ok(times)
}

/// Times the reference, the entry and the tuned solution in turns.
fn time_in_turns(
    examination: &mut Examination<'_>,
    case: &str,
    plan: Plan,
) -> Result<(Times, Verdict)> {
    let exercise = examination.assignment.exercise;
    let own = examination.entry.clone();
    let is_tuned = own.launch == TUNED;
    let reference = examination.reference()?;
    let tuned = (!is_tuned && exercise.has_solution(TUNED))
        .then(|| exercise.entry(TUNED))
        .transpose()?;

    let all = [reference.clone(), own].into_iter().chain(tuned.clone());
    let blame = match time(examination, case, all.collect(), plan)? {
        Ok(measurement) => {
            let mut results = measurement.entries.iter().cloned();
            let mut next = || results.next().unwrap_or_default();
            let (reference_time, reference_verdict) = next();
            let (own_time, own_verdict) = next();
            let (tuned_time, tuned_verdict) = next();
            let ours_hold = [reference_verdict, tuned_verdict]
                .iter()
                .flatten()
                .all(Verdict::is_correct);
            if let Some(own_verdict) = own_verdict.filter(|_| ours_hold) {
                require_possible(&measurement, case)?;
                let times = Times {
                    reference: reference_time,
                    own: own_time,
                    tuned: if is_tuned { own_time } else { tuned_time },
                    floor_ms: measurement.floor_ms,
                    allocating: match measurement.allocating_ms[..] {
                        [Some(ref_ms), Some(ms), ..] => Allocating::Measured { ref_ms, ms },
                        _ => Allocating::Unmeasured,
                    },
                    ..Times::default()
                };
                return Ok((times, own_verdict));
            }
            let damage = Diagnostic::error(Kind::Crash, "it damaged memory that is not its own");
            Verdict::failed(Status::Crashed, vec![damage])
        }
        Err(lost) => lost,
    };

    // Whose fault this is cannot be seen from here. It is the entry's only if ours pass without it.
    let ours = [reference].into_iter().chain(tuned).collect();
    let reference = time_ours_alone(examination, case, ours, plan)?;
    Ok((
        Times {
            reference,
            ..Times::default()
        },
        blame,
    ))
}

fn time_ours_alone(
    examination: &mut Examination<'_>,
    case: &str,
    entries: Vec<Entry>,
    plan: Plan,
) -> Result<Option<Timing>> {
    let (timing, verdicts) = match time(examination, case, entries, plan)? {
        Ok(Measurement { entries, .. }) => (
            entries.first().and_then(|it| it.0),
            entries.into_iter().filter_map(|it| it.1).collect(),
        ),
        Err(lost) => (None, vec![lost]),
    };
    match verdicts.iter().flat_map(Verdict::errors).next() {
        None => Ok(timing),
        Some(error) => Err(Error::Setup(format!(
            "gpulab's own solution of {} fails on case {case}, so nothing can be scored against it; \
             run `gpulab doctor`, and see that nothing else is using the card\n{error}",
            examination.assignment.name()
        ))),
    }
}

/// The measurement, or the verdict on a worker that was lost in making it.
fn time(
    examination: &mut Examination<'_>,
    case: &str,
    entries: Vec<Entry>,
    plan: Plan,
) -> Result<Result<Measurement, Verdict>> {
    let request = Request::Time {
        subject: examination.illustrated_subject(case),
        entries,
        plan,
    };
    match examination.ask(case, request)? {
        Reply::Timed(measurement) => Ok(Ok(measurement)),
        Reply::Checked(verdict) => Ok(Err(verdict)),
        _ => Err(wrong_reply()),
    }
}

fn require_possible(measurement: &Measurement, case: &str) -> Result<()> {
    match measurement.entries.first().and_then(|(timing, _)| *timing) {
        Some(Timing { ms, .. }) if ms < measurement.impossible_ms => Err(Error::Setup(format!(
            "the reference was timed at {ms:.4} ms on case {case}, but the card's memory needs {:.4} ms; \
             this machine's clock cannot be trusted, so grade on another",
            measurement.impossible_ms
        ))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timing(ms: f64, spread: f64) -> Option<Timing> {
        Some(Timing {
            ms,
            spread,
            runs: 20,
        })
    }

    #[test]
    fn a_reference_below_the_floor_is_an_error_of_set_up() {
        let measured = |ms| Measurement {
            entries: vec![(timing(ms, 0.0), None)],
            allocating_ms: vec![None],
            floor_ms: Some(1.2),
            impossible_ms: 1.0,
        };
        assert!(require_possible(&measured(1.1), "rgb").is_ok());
        assert!(matches!(
            require_possible(&measured(0.9), "rgb"),
            Err(Error::Setup(_))
        ));
    }

    #[test]
    fn microseconds_of_jitter_are_not_noise() {
        let is_noisy = |ms, spread| {
            Times {
                reference: timing(ms, spread),
                ..Times::default()
            }
            .is_noisy()
        };
        assert!(is_noisy(5.0, 0.2));
        assert!(!is_noisy(0.02, 0.2));
        assert!(!is_noisy(5.0, 0.05));
    }
}
