//! Finds the time and the traffic of each of a problem's rungs, to show beside a solution's own.

use exercise::{Entry, EstimatePlan, REFERENCE};
use gpu_common::Result;
use gpu_common::model::{Demand, RunEstimate};

use crate::examination::Examination;
use crate::worker::{Reply, Request};
use crate::{Assignment, Examiner, Timed};

/// One solution on one case.
pub struct Rung {
    /// The solution's name.
    pub name: &'static str,
    /// Measured if there is a card, and otherwise estimated.
    pub ms: f64,
    /// What its blocks move to and from global memory, by the simulator's count.
    pub bytes: f64,
}

impl Examiner {
    /// Estimates these rungs on every scored case. One that gets no time is left out.
    pub fn estimate_rungs(&self, assignment: &Assignment, rungs: &[&str]) -> Result<Vec<Timed>> {
        let exercise = assignment.exercise;
        let entries = rungs
            .iter()
            .map(|it| exercise.entry(it))
            .collect::<Result<Vec<_>>>()?;
        let mut examination = Examination::new(self, assignment, exercise.entry(REFERENCE)?)?;
        let mut times = Vec::new();
        for case in &assignment.cases {
            for (rung, run) in rungs
                .iter()
                .zip(estimate(&mut examination, case, &entries)?)
            {
                times.extend(run.map(|run| Timed {
                    problem: assignment.name().to_owned(),
                    solution: rung.to_string(),
                    case: case.clone(),
                    ms: run.ms,
                }));
            }
        }
        Ok(times)
    }
}

/// Every right rung but the examination's own entry. One that gets no time is left out, with a note.
pub(crate) fn gather(examination: &mut Examination<'_>, case: &str) -> Result<Vec<Rung>> {
    let exercise = examination.assignment.exercise;
    let (mut names, mut entries) = (Vec::new(), Vec::new());
    for name in exercise.solution_names() {
        let entry = exercise.entry(name)?;
        if !exercise.is_meant_to_fail(name) && entry != examination.entry {
            names.push(name);
            entries.push(entry);
        }
    }
    let runs = estimate(examination, case, &entries)?;

    let mut rungs = Vec::new();
    for ((name, entry), run) in names.into_iter().zip(entries).zip(runs) {
        let ms = match examination.examiner.has_card() {
            true => examination.break_down(case, entry)?.ok().map(|it| it.ms),
            false => run.as_ref().map(|it| it.ms),
        };
        match run.zip(ms) {
            Some((run, ms)) => {
                let demands = run.launches.iter().map(|it| &it.demand);
                let bytes = demands.map(Demand::global_bytes).sum();
                rungs.push(Rung { name, ms, bytes });
            }
            None => examination
                .notes
                .push(format!("`{name}` got no time, and is not on the roofline")),
        }
    }
    Ok(rungs)
}

/// Each is asked for apart, so that they run side by side and are kept for the next time.
fn estimate(
    examination: &mut Examination<'_>,
    case: &str,
    entries: &[Entry],
) -> Result<Vec<Option<RunEstimate>>> {
    let (subject, examiner) = (examination.subject(case), examination.examiner);
    let plan = EstimatePlan {
        keeps_others: true,
        ..EstimatePlan::new(
            subject.platform.compiler,
            examiner.card_profile.clone(),
            examiner.seed,
        )
    };
    let request = |entry: &Entry| Request::Estimate {
        subject: subject.clone(),
        entries: vec![entry.clone()],
        plan: Box::new(plan.clone()),
    };
    examination.asker.foresee(entries.iter().map(request));
    let ask = |entry| {
        Ok(match examination.ask(case, request(entry))? {
            Reply::Estimated(mut it) => it.entries.pop().and_then(Result::ok).map(|it| it.run),
            _ => None,
        })
    };
    entries.iter().map(ask).collect()
}
