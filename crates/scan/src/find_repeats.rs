//! The problem `find_repeats`: every index at which an element equals the next, and their count.

use exercise::{
    Case, CheckoutFile, HostFunction, Info, Mismatch, Problem, REFERENCE, Scaled, Solution, Stage,
    compare,
};
use gpu_common::{Call, Device, POISON, Result};

use crate::args::{EXCLUSIVE_SCAN, FIND_REPEATS};
use crate::array::padded;
use crate::{Array, CHECKOUT_FILE, FindRepeatsArgs, SCORED_CASES, SOLUTIONS, Values, reference};

const COUNT_NOTE: &str = "`count[0]` holds it";

/// Stream compaction, on the indices of equal neighbours.
pub struct FindRepeats;

impl Problem for FindRepeats {
    const INFO: Info = Info {
        part: "scan",
        name: "find_repeats",
        solutions: &SOLUTIONS,
        scored_cases: SCORED_CASES,
    };
    const HOST: Option<HostFunction<Self>> = Some(
        HostFunction::<Self>::new(FIND_REPEATS, |args| {
            let call = Call::new()
                .with(args.input)
                .with(args.n as i32)
                .with(args.output);
            call.returning_into(args.count)
        })
        .building_on(EXCLUSIVE_SCAN),
    );
    const CHECKOUT_FILE: Option<CheckoutFile> = Some(CHECKOUT_FILE);

    type Params = Array;
    type Input = Vec<i32>;
    type Args = FindRepeatsArgs;
    /// The count that was claimed, and as many indices as that allows.
    type Output = (i32, Vec<i32>);
    type Expected = Vec<i32>;

    fn solutions() -> Vec<Solution<Self>> {
        vec![Solution::new(REFERENCE, reference::find_repeats)]
    }

    fn awkward_cases() -> Vec<Case<Array>> {
        Array::awkward_cases(&[
            ("all-repeat", Values::Ones),
            ("none-repeat", Values::Distinct),
            ("last-repeats", Values::LastRepeats),
            ("negative", Values::Signed),
        ])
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
        (size_of_val(&input[..]) + size_of_val(&Self::expected(input)[..])) as u64
    }

    fn stage<'a>(stage: &mut Stage<'a>, input: &'a Vec<i32>) -> Result<FindRepeatsArgs> {
        let n = input.len();
        Ok(FindRepeatsArgs {
            n,
            input: stage.padded_input("input", input, padded(n))?,
            output: stage.output("output", padded(n))?,
            count: stage.output("count", 1)?,
        })
    }

    fn output(device: &Device, args: &FindRepeatsArgs) -> Result<(i32, Vec<i32>)> {
        let count = device.read_output(args.count)?[0];
        Ok((
            count,
            device.read_output(args.output.slice(0..count.max(0) as usize))?,
        ))
    }

    fn expected(input: &Vec<i32>) -> Vec<i32> {
        cpu_ref::scan::parallel::find_repeats(input)
    }

    fn compare(
        _: &Vec<i32>,
        expected: &Vec<i32>,
        (count, indices): &(i32, Vec<i32>),
    ) -> Result<(), Mismatch> {
        let right = expected.len();
        if count.to_ne_bytes() == [POISON; 4] {
            return Err(Mismatch::new(format!(
                "the count was never written, and should be {right}"
            ))
            .note(Some(COUNT_NOTE)));
        }
        let miscount = (usize::try_from(*count) != Ok(right))
            .then(|| format!("the count is {count}, and should be {right}"));
        let common = right.min(indices.len());
        match compare::exact("output", &expected[..common], &indices[..common]) {
            Ok(()) => miscount.map_or(Ok(()), |it| Err(Mismatch::new(it).note(Some(COUNT_NOTE)))),
            Err(mismatch) => Err(mismatch.note(miscount).note(disorder(expected, indices))),
        }
    }
}

fn disorder(expected: &[i32], indices: &[i32]) -> Option<&'static str> {
    let mut sorted = indices.to_vec();
    sorted.sort_unstable();
    (sorted == expected)
        .then_some("these are the right indices, but they must be in ascending order")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_the_count_and_the_order_matter() {
        let input = vec![1, 2, 2, 1, 1, 1, 3, 5, 3, 3];
        let judge = |count, indices: &[i32]| {
            FindRepeats::compare(
                &input,
                &FindRepeats::expected(&input),
                &(count, indices.to_vec()),
            )
        };
        assert!(judge(4, &[1, 3, 4, 8]).is_ok());
        assert_eq!(
            judge(3, &[1, 3, 4]).unwrap_err().summary,
            "the count is 3, and should be 4"
        );
        assert_eq!(
            judge(-1, &[]).unwrap_err().summary,
            "the count is -1, and should be 4"
        );
        assert!(
            judge(4, &[3, 1, 4, 8])
                .unwrap_err()
                .notes
                .last()
                .unwrap()
                .contains("ascending")
        );
    }
}
