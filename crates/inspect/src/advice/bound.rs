//! What to say when no change is known that would save enough.

use gpu_common::Source;
use gpu_common::model::Term;
use grader::{SimulatedKernel, SimulatedRun};

use super::evidence::Evidence;
use super::rule::Advice;
use crate::figures::{bound, kernel_name, percent, ratio};

/// A run within this many times the floor has little left to gain.
const NEAR_THE_FLOOR: f64 = 1.35;

pub(super) fn what_limits(run: &SimulatedRun, source: &Source) -> Advice {
    let by_time =
        |a: &&SimulatedKernel, b: &&SimulatedKernel| a.estimate.ms.total_cmp(&b.estimate.ms);
    match run.kernels.iter().max_by(by_time) {
        _ if run.ms <= NEAR_THE_FLOOR * run.floor.ms() => remark(
            "floor",
            match run.floor.is_arithmetic() {
                true => "The arithmetic: the run takes little more than the card needs to do it.",
                false => {
                    "Moving the data: the run takes little more than the memory needs to move it once."
                }
            },
            "There is little left to gain.",
        ),
        Some(longest) => longest_kernel(longest, run, source),
        None => remark("bound", "Nothing was launched.", "Try a larger --case."),
    }
}

/// Names what bounds it, and its busiest line if that is its instructions.
fn longest_kernel(kernel: &SimulatedKernel, run: &SimulatedRun, source: &Source) -> Advice {
    let (name, term) = (
        kernel_name(&kernel.estimate.name),
        kernel.estimate.terms.ranked()[0].0,
    );
    let message = format!(
        "No one fault stands out. `{name}` takes longest, and is {}.",
        bound(term)
    );
    let mut advice = remark(
        "bound",
        &message,
        "To go faster, look for a method that asks less of that.",
    );
    if matches!(term, Term::Issue | Term::Shared)
        && let Some(kernel) = Evidence::new(kernel, run, source)
        && let Some((line, busiest)) = kernel.worst_with_calls(|_| true, |it| it.warp_instructions)
        && let Some(place) = kernel.place(line)
    {
        let share = percent(ratio(
            busiest.warp_instructions,
            kernel.total.warp_instructions,
        ));
        advice.message +=
            &format!(" This line, with all that it calls, is {share} of its instructions.");
        advice.places.push(place);
    }
    advice
}

fn remark(kind: &'static str, message: &str, remedy: &'static str) -> Advice {
    Advice {
        kind,
        message: message.to_owned(),
        remedy,
        places: Vec::new(),
        saving: None,
    }
}
