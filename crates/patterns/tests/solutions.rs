//! Every solution and both CPU twins, on the worked examples and on sizes drawn at random.

use bytemuck::Pod;
use exercise::{Exercise, Program, Trial};
use gpu_common::{Device, Simulation};
use manifest::{Arrays, Cores, Input, ManifestProblem};
use patterns::{GATHER, INCLUSIVE_SCAN, MAP, REDUCE, SCATTER, STENCIL, TRANSPOSE, VECTOR_ADD};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Requires that all give one answer, with no finding, and returns it.
fn answer(problem: &ManifestProblem, input: &Input) -> Arrays {
    let [serial, parallel] = [Cores::One, Cores::All].map(|it| problem.answer(it, input).unwrap());
    exercise::Definition::compare(problem, input, &serial, &parallel).unwrap();

    let exercise: &dyn Exercise = problem;
    for name in exercise.solution_names() {
        let device = Device::simulator(Simulation::CHECKED);
        let program = Program::load(problem, &device, &exercise.entry(name).unwrap()).unwrap();
        let mut trial = Trial::new(problem, &device, input).unwrap();
        let outcome = trial.run(&program);
        let verdict = trial.judge(outcome).unwrap();
        assert!(
            verdict.is_correct() && verdict.diagnostics.is_empty(),
            "{} {name}: {verdict:#?}",
            exercise.info().name
        );
    }
    serial
}

/// The answer for these arrays, which have one length.
fn answer_to<T: Pod>(problem: &ManifestProblem, arrays: &[(&str, &[T])]) -> Arrays {
    let mut input = problem.input_with(&[("n", arrays[0].1.len())], 0).unwrap();
    for (name, values) in arrays {
        input.arrays.get_mut(name).copy_from_slice(values);
    }
    answer(problem, &input)
}

fn out(problem: &ManifestProblem, arrays: &[(&str, &[i32])]) -> Vec<i32> {
    answer_to(problem, arrays).get("out").to_vec()
}

#[test]
fn vector_add_and_map() {
    let sums = answer_to::<f32>(&VECTOR_ADD, &[("a", &[1.0, 2.5]), ("b", &[0.25, -4.0])]);
    assert_eq!(sums.get::<f32>("c"), [1.25, -1.5]);
    let counting = |from: i32| (from..from + 123_456).collect::<Vec<_>>();
    assert_eq!(out(&MAP, &[("in", &counting(0))]), counting(10));
}

#[test]
fn gather_and_scatter() {
    let gathered = out(
        &GATHER,
        &[("in", &[10, 20, 30, 40]), ("indices", &[2, 0, 3, 3])],
    );
    assert_eq!(gathered, [30, 10, 40, 40]);
    let indices = [0, 5, 1, 6, 2, 7, 3, 8, 4, 9];
    let scattered = out(
        &SCATTER,
        &[("in", &[1, 0].repeat(5)), ("indices", &indices)],
    );
    assert_eq!(scattered, [[1; 5], [0; 5]].concat());
}

#[test]
fn stencil_of_61_fours() {
    let sums = [&[16, 20, 24][..], &[28; 55], &[24, 20, 16]].concat();
    assert_eq!(out(&STENCIL, &[("in", &[4; 61])]), sums);
}

#[test]
fn transpose_of_two_rows() {
    let mut matrix = TRANSPOSE
        .input_with(&[("rows", 2), ("columns", 4)], 0)
        .unwrap();
    matrix
        .arrays
        .get_mut("in")
        .copy_from_slice(&[1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(
        answer(&TRANSPOSE, &matrix).get::<i32>("out"),
        [1, 5, 2, 6, 3, 7, 4, 8]
    );
}

#[test]
fn reduce_and_inclusive_scan() {
    let sum = |values: &[i32]| answer_to(&REDUCE, &[("in", values)]).get::<i32>("sum")[0];
    assert_eq!(sum(&[1, 2, 3, 4, 5, 6, 7, 8]), 36);
    assert_eq!(sum(&[i32::MAX, 1]), i32::MIN);
    assert_eq!(
        out(&INCLUSIVE_SCAN, &[("in", &[1, 2, 3, 4, 5])]),
        [1, 3, 6, 10, 15]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 4, ..Default::default() })]

    #[test]
    fn all_agree_at_any_size(rows in 0..200_usize, columns in 100..200_usize, seed: u32) {
        for problem in [&VECTOR_ADD, &MAP, &GATHER, &SCATTER, &STENCIL, &REDUCE, &INCLUSIVE_SCAN] {
            answer(problem, &problem.input_with(&[("n", rows * columns)], seed).unwrap());
        }
        let matrix = TRANSPOSE.input_with(&[("rows", rows), ("columns", columns)], seed);
        answer(&TRANSPOSE, &matrix.unwrap());
    }
}
