//! Gets the right answer by running the reference.
//!
//! Marks rest on that answer, so the reference is held to the checks that a student's code is. Its
//! faults are errors of set-up, and they quote none of its source, since students may read them.

use exercise::{Definition, Exercise, Program, REFERENCE, Trial, Verdict};
use gpu_common::{Device, Diagnostic, Error, Kind, POISON, Result, Simulation};

use crate::array::Arrays;
use crate::input::Input;
use crate::instance::describe;
use crate::shrink::Scale;

/// What the reference's simulator has, beside its arrays and as much again for scratch.
const SPARE_BYTES: u64 = 2 << 30;
/// The reference gets this share of a small case's budget, so that a right solution can be slower.
const BUDGET_SHARE: u64 = 4;

/// The answer for a run of a solution on `device`.
pub(crate) fn answer<P>(problem: &P, device: &Device, input: &Input) -> Result<Arrays>
where
    P: Definition<Input = Input, Output = Arrays>,
{
    let budgets = problem.budgets();
    let simulation = match input.scale {
        Scale::Small => Simulation::CHECKED.with_budget(budgets.small / BUDGET_SHARE),
        Scale::Large => Simulation::FAST.with_budget(budgets.small / BUDGET_SHARE),
        Scale::Scored => Simulation::FAST.with_budget(budgets.full_size),
    };
    let plans = input.instance.arrays.iter();
    let bytes: usize = plans.map(|it| it.len * it.parameter.ty.size()).sum();
    let aside = || device.aside(simulation.with_memory(2 * bytes as u64 + SPARE_BYTES));
    let fails = |fault: String| {
        let (name, scalars) = (
            Definition::info(problem).name,
            describe(&input.instance.scalars),
        );
        format!("the reference of {name} gives no answer where {scalars}: {fault}")
    };
    let run_on = |device: Device| {
        run(problem, &device, input)?.map_err(|fault| match fault.kind {
            Kind::Timeout if input.scale != Scale::Scored => Error::Setup(fails(format!(
                "{}; if it is right, shrink the case or raise `budget` in its manifest",
                summary(&fault)
            ))),
            Kind::Timeout | Kind::Memory | Kind::Unsupported if !device.is_card() => {
                Error::Unsupported(fails(fault.message))
            }
            _ => Error::Setup(fails(summary(&fault))),
        })
    };

    let answer = run_on(aside())?;
    for (plan, (name, array)) in input.outputs().zip(&answer.0) {
        if let Some(index) = plan.parameter.ty.first_nan(array) {
            return Err(Error::Setup(fails(format!("`{name}[{index}]` is NaN"))));
        }
    }
    // An element that looks like poison may be right. It is not if it follows what memory held.
    let suspects = (input.scale == Scale::Small).then(|| poisoned(input, &answer));
    if let Some(suspects) = suspects.filter(|it| !it.is_empty()) {
        let again = run_on(aside().with_zeroed_memory())?;
        let still = poisoned(input, &again);
        let mut suspects = suspects.into_iter();
        if let Some((name, index)) = suspects.find(|it| still.binary_search(it).is_err()) {
            return Err(Error::Setup(fails(format!(
                "it never writes `{name}[{index}]`; if that is meant, give `{name}` a fill"
            ))));
        }
    }
    Ok(answer)
}

/// The reference's outputs, or the first error that was found in it.
fn run<P>(problem: &P, device: &Device, input: &Input) -> Result<Result<Arrays, Diagnostic>>
where
    P: Definition<Input = Input, Output = Arrays>,
{
    let mut trial = Trial::new(problem, device, input)?;
    let output = (problem as &dyn Exercise)
        .entry(REFERENCE)
        .and_then(|entry| Program::load(problem, device, &entry))
        .and_then(|program| trial.run(&program))
        .and_then(|()| problem.output(device, trial.args()));
    let mut verdict = match &output {
        Ok(_) => Verdict::of_comparison(Ok(())),
        Err(error) => Verdict::of_error(error.clone())?,
    };
    verdict.add_findings(device.take_findings().map_err(blameless)?);
    let fault = verdict.errors().next().cloned();
    fault.map_or_else(|| output.map(Ok).map_err(blameless), |it| Ok(Err(it)))
}

fn blameless(error: Error) -> Error {
    Error::Setup(format!("the reference gives no answer: {error}"))
}

/// The elements that hold what uninitialised memory does, in order of name and index.
fn poisoned<'a>(input: &Input, outputs: &'a Arrays) -> Vec<(&'a str, usize)> {
    let mut found = Vec::new();
    for (plan, (name, array)) in input.outputs().zip(&outputs.0) {
        let elements = array.bytes().chunks(plan.parameter.ty.size()).enumerate();
        let poisoned = elements.filter(|(_, bytes)| bytes.iter().all(|&byte| byte == POISON));
        found.extend(poisoned.map(|(index, _)| (name.as_str(), index)));
    }
    found.sort_unstable();
    found
}

fn summary(fault: &Diagnostic) -> String {
    let place = fault.places.first().filter(|it| it.line > 0);
    let place = place.map(|it| format!("{}:{}: ", it.file, it.line));
    place.unwrap_or_default() + &fault.message
}
