//! Recognises the classic wrong answers.

use cpu_ref::tensors::parallel;
use exercise::Mismatch;
use half::f16;
use manifest::{Arrays, Input};

const OVERFLOW: &str = "exp overflows a float above 88.7, and is 0 below -104; is the row's greatest subtracted first?";

pub(crate) fn convolution(
    mismatch: Mismatch,
    input: &Input,
    expected: &Arrays,
    output: &Arrays,
) -> Result<(), Mismatch> {
    let out = output.get("out");
    let turned: Vec<f32> = input.arrays.get("filter").iter().rev().copied().collect();
    let mut with_turned = vec![0.0; out.len()];
    parallel::convolution(
        input.arrays.get("in"),
        &turned,
        input.count("columns"),
        &mut with_turned,
    );
    let is_turned = is_nearly(&with_turned, out).then_some(
        "the filter is turned round: weights[0][0] goes with the pixel up and to the left",
    );
    Err(mismatch.note(is_turned.or(imprecise(expected.get("out"), out))))
}

pub(crate) fn matmul(
    mismatch: Mismatch,
    _: &Input,
    expected: &Arrays,
    output: &Arrays,
) -> Result<(), Mismatch> {
    Err(mismatch.note(imprecise(expected.get("c"), output.get("c"))))
}

pub(crate) fn softmax(
    mismatch: Mismatch,
    input: &Input,
    _: &Arrays,
    output: &Arrays,
) -> Result<(), Mismatch> {
    let is_extreme = input
        .arrays
        .get::<f32>("in")
        .iter()
        .any(|it| it.abs() > 80.0);
    let has_nan = output.get::<f32>("out").iter().any(|it| it.is_nan());
    Err(mismatch.note((is_extreme && has_nan).then_some(OVERFLOW)))
}

pub(crate) fn attention(
    mismatch: Mismatch,
    input: &Input,
    _: &Arrays,
    output: &Arrays,
) -> Result<(), Mismatch> {
    let is_extreme = input
        .arrays
        .get::<f16>("k")
        .iter()
        .all(|it| it.to_f32().abs() >= 3.0);
    let has_nan = output.get::<f16>("out").iter().any(|it| it.is_nan());
    Err(mismatch.note((is_extreme && has_nan).then_some(OVERFLOW)))
}

fn imprecise(expected: &[f32], out: &[f32]) -> Option<&'static str> {
    is_nearly(expected, out).then_some("every element is nearly right; do the factors or the sums pass through a half, or through tf32?")
}

/// Whether every element is within a hundredth of the largest.
fn is_nearly(expected: &[f32], out: &[f32]) -> bool {
    let largest = expected.iter().fold(0.0, |most, it| it.abs().max(most));
    expected
        .iter()
        .zip(out)
        .all(|(a, b)| (a - b).abs() <= largest / 100.0)
}
