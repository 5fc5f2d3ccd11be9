//! Every solution and both CPU twins, on the handouts' examples and on shapes drawn at random.

mod tolerances;

use exercise::{Definition, Exercise, TUNED, Venue};
use gpu_common::model::CardProfile;
use gpu_common::{CompilerChoice, KernelUsage, Platform, Target, compile};
use half::f16;
use manifest::{Arrays, Cores, Input, ManifestProblem};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tensors::{ATTENTION, CONVOLUTION, MATMUL, MATMUL_HALF, SOFTMAX};

fn input(problem: &ManifestProblem, case: &str, seed: u32) -> Input {
    problem.input(&problem.scored_case(case).unwrap(), seed)
}

fn answer(problem: &ManifestProblem, input: &Input) -> Arrays {
    let [serial, parallel] = [Cores::One, Cores::All].map(|it| problem.answer(it, input).unwrap());
    problem.compare(input, &serial, &parallel).unwrap();
    serial
}

fn require_clean(
    problem: &dyn Exercise,
    solution: &str,
    platform: Platform,
    case: &str,
    seed: u32,
) {
    let entry = problem.entry(solution).unwrap();
    let verdict = problem
        .check(Venue::Simulator(platform), &entry, case, seed)
        .unwrap();
    assert!(
        verdict.is_correct() && verdict.diagnostics.is_empty(),
        "{solution} on {case}: {verdict:#?}"
    );
}

fn example(problem: &ManifestProblem, output: &str) -> Vec<f32> {
    let case = problem
        .awkward_cases()
        .into_iter()
        .find(|it| it.name == "example");
    answer(problem, &problem.input(&case.unwrap().params, 0))
        .get(output)
        .to_vec()
}

#[test]
fn the_handouts_examples() {
    assert_eq!(example(&MATMUL, "c"), [7.0, -1.0, 16.0, -1.0]);
    assert_eq!(example(&MATMUL_HALF, "c"), [7.0, -1.0, 16.0, -1.0]);
    let percents = example(&SOFTMAX, "out")
        .into_iter()
        .map(|it| (100.0 * it).round());
    assert_eq!(Vec::from_iter(percents), [9.0, 24.0, 67.0]);
}

#[test]
fn a_lone_pixel_leaves_the_filter_turned_round() {
    let mut input = input(&CONVOLUTION, "7x7", 1);
    let picture = input.arrays.get_mut::<f32>("in");
    picture.fill(0.0);
    picture[24] = 1.0;
    let turned: Vec<f32> = input.arrays.get("filter").iter().rev().copied().collect();
    assert_eq!(answer(&CONVOLUTION, &input).get::<f32>("out"), turned);
}

#[test]
fn attention_weighs_by_the_scaled_scores() {
    let mut input = input(&ATTENTION, "1x2", 1);
    for (name, rows) in [("q", [0.25, 0.0]), ("k", [0.5, 0.0]), ("v", [1.0, 0.0])] {
        let rows = rows.map(|it| [f16::from_f32(it); 128]).concat();
        input.arrays.get_mut(name).copy_from_slice(&rows);
    }
    // The first query's scores are 16 / sqrt(128) and 0, and the second's are equal.
    let shares = [1.0 / (1.0 + (-std::f32::consts::SQRT_2).exp()), 0.5];
    let expected = shares.map(|it| [f16::from_f32(it); 128]).concat();
    assert_eq!(answer(&ATTENTION, &input).get::<f16>("out"), expected);
}

/// It has a narrower `mma`, no asynchronous copies, and less shared memory.
#[test]
fn the_tuned_tensor_kernels_run_on_the_oldest_card() {
    let mut profile = CardProfile::h100();
    profile.capability = 75;
    let platform = Platform {
        card: profile.card(),
        ..Platform::default()
    };
    require_clean(&*MATMUL, TUNED, platform, "130x264x44", 1);
    require_clean(&*MATMUL_HALF, TUNED, platform, "130x264x104", 1);
    require_clean(&*ATTENTION, TUNED, platform, "1x130", 1);
}

/// The simulator cannot run these paths. The assembler says when it has to wait for each product in turn.
#[test]
fn the_paths_for_hopper_are_assembled_as_written() {
    for problem in [&*MATMUL_HALF as &dyn Exercise, &*ATTENTION] {
        let source = problem.entry(TUNED).unwrap().source;
        let compiled = compile(CompilerChoice::Auto, &source, Target::Card(90)).unwrap();
        assert!(compiled.ptx.contains("wgmma.mma_async"));
        assert!(
            !compiled.log.contains("Performance Loss"),
            "{}",
            compiled.log
        );
        let kernels = KernelUsage::all_in(CompilerChoice::Auto, &source, 90).unwrap();
        let usage = |name| kernels.iter().find(|it| it.name.contains(name)).unwrap();
        // The host function knows by this that the path is there.
        assert!(usage("make_maps").shared_bytes > 0);
        // The warpgroups share out just so many, and would wait for ever for more.
        assert_eq!(usage("_in_").registers, Some((24 + 2 * 240) / 3));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2, ..Default::default() })]

    #[test]
    fn all_agree_on_any_shape(m in 1..200_usize, n in 1..40_usize, k in 1..16_usize, spare in 1..8_usize, seed: u32) {
        for (n, k) in [(8 * n, 8 * k), (8 * n - spare, 8 * k - spare)] {
            let (picture, product) = (format!("{m}x{n}"), format!("{m}x{n}x{k}"));
            let cases = [(&CONVOLUTION, &picture), (&SOFTMAX, &picture), (&MATMUL, &product), (&MATMUL_HALF, &product), (&ATTENTION, &format!("2x{k}"))];
            for (problem, case) in cases {
                answer(problem, &input(problem, case, seed));
                for solution in Exercise::solution_names(&**problem) {
                    require_clean(&**problem, solution, Platform::default(), case, seed);
                }
            }
        }
    }
}
