//! Every solution and both CPU twins, on the handouts' examples and on lengths drawn at random.

use counting::{HISTOGRAM, SORT};
use exercise::{Definition, Exercise, Venue};
use gpu_common::Platform;
use manifest::{Arrays, Cores, Input, ManifestProblem};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn answer(problem: &ManifestProblem, input: &Input) -> Arrays {
    let [serial, parallel] = [Cores::One, Cores::All].map(|it| problem.answer(it, input).unwrap());
    problem.compare(input, &serial, &parallel).unwrap();
    serial
}

fn example(problem: &ManifestProblem) -> Arrays {
    let case = problem
        .awkward_cases()
        .into_iter()
        .find(|it| it.name == "example");
    answer(problem, &problem.input(&case.unwrap().params, 0))
}

#[test]
fn the_handouts_examples() {
    let mut counts = [0; 256];
    counts[..4].copy_from_slice(&[1, 3, 1, 2]);
    counts[255] = 1;
    assert_eq!(example(&HISTOGRAM).get::<u32>("counts"), counts);
    assert_eq!(
        example(&SORT).get::<u32>("out"),
        [0x01, 0x02, 0x03, 0x12, 0x13, 0x21, 0x22, 0x23]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3, ..Default::default() })]

    #[test]
    fn all_agree_at_any_length(n in 1..14_000_usize, seed: u32) {
        for problem in [&*HISTOGRAM, &*SORT] {
            answer(problem, &problem.input_with(&[("n", 200 * n)], seed).unwrap());
            let exercise: &dyn Exercise = problem;
            for name in exercise.solution_names() {
                let (venue, entry) = (Venue::Simulator(Platform::default()), exercise.entry(name).unwrap());
                let verdict = exercise.check(venue, &entry, &n.to_string(), seed).unwrap();
                prop_assert!(verdict.is_correct() && verdict.diagnostics.is_empty(), "{name}: {verdict:#?}");
            }
        }
    }
}
