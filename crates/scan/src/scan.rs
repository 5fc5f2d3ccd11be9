//! The problem `scan`: each element of the result is the sum of the input's elements before it.

use exercise::{
    Case, CheckoutFile, HostFunction, Info, Mismatch, Problem, REFERENCE, Scaled, Solution, Stage,
    compare,
};
use gpu_common::{Device, Result};

use crate::args::EXCLUSIVE_SCAN;
use crate::array::padded;
use crate::{Array, CHECKOUT_FILE, SCORED_CASES, SOLUTIONS, ScanArgs, Values, reference};

/// Exclusive scan of wrapping `int`s.
pub struct Scan;

impl Problem for Scan {
    const INFO: Info = Info {
        part: "scan",
        name: "scan",
        solutions: &SOLUTIONS,
        scored_cases: SCORED_CASES,
    };
    const HOST: Option<HostFunction<Self>> =
        Some(HostFunction::new(EXCLUSIVE_SCAN, ScanArgs::call));
    const CHECKOUT_FILE: Option<CheckoutFile> = Some(CHECKOUT_FILE);

    type Params = Array;
    type Input = Vec<i32>;
    type Args = ScanArgs;
    type Output = Vec<i32>;
    type Expected = Vec<i32>;

    fn solutions() -> Vec<Solution<Self>> {
        vec![Solution::new(REFERENCE, reference::scan)]
    }

    fn awkward_cases() -> Vec<Case<Array>> {
        Array::awkward_cases(&[("negative", Values::Signed), ("wrapping", Values::Wrapping)])
    }

    fn scored_case(name: &str) -> Result<Array, String> {
        Array::scored(name)
    }

    fn miniature(scored: &Array) -> Array {
        scored.miniature()
    }

    fn scaled(scored: &Array, seed: u32) -> Scaled<'_, Vec<i32>> {
        scored.scaled(seed)
    }

    fn input(array: &Array, seed: u32) -> Vec<i32> {
        array.generate(seed)
    }

    fn least_traffic(input: &Vec<i32>) -> u64 {
        2 * size_of_val(&input[..]) as u64
    }

    fn stage<'a>(stage: &mut Stage<'a>, input: &'a Vec<i32>) -> Result<ScanArgs> {
        let n = input.len();
        Ok(ScanArgs {
            n,
            input: stage.padded_input("input", input, padded(n))?,
            result: stage.padded_input("result", input, padded(n))?,
        })
    }

    fn output(device: &Device, args: &ScanArgs) -> Result<Vec<i32>> {
        device.read_output(args.result.slice(0..args.n))
    }

    fn expected(input: &Vec<i32>) -> Vec<i32> {
        let mut result = vec![0; input.len()];
        cpu_ref::scan::parallel::scan(input, &mut result);
        result
    }

    fn compare(input: &Vec<i32>, expected: &Vec<i32>, output: &Vec<i32>) -> Result<(), Mismatch> {
        compare::exact("result", expected, output)
            .map_err(|mismatch| mismatch.note(pattern(input, expected, output)))
    }
}

/// Recognises the classic wrong answers.
fn pattern(input: &[i32], expected: &[i32], output: &[i32]) -> Option<&'static str> {
    let inclusive = expected
        .iter()
        .zip(input)
        .map(|(before, own)| before.wrapping_add(*own));
    if output == input {
        Some("the result still holds the copy of the input that it started with")
    } else if inclusive.eq(output.iter().copied()) {
        Some("this is the inclusive scan; an exclusive one leaves out the element's own value")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classic_wrong_answers_are_named() {
        let input = vec![1, 2, 3];
        let notes = |output: Vec<i32>| {
            Scan::compare(&input, &Scan::expected(&input), &output)
                .unwrap_err()
                .notes
                .join("\n")
        };
        assert!(notes(vec![1, 3, 6]).contains("inclusive"));
        assert!(notes(vec![1, 2, 3]).contains("copy of the input"));
        assert!(!notes(vec![0, 1, 4]).contains("inclusive"));
    }
}
