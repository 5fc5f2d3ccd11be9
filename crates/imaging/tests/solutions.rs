//! Every solution and both CPU twins, on pictures of sizes drawn at random.

use exercise::{Exercise, Program, Trial};
use gpu_common::{Device, Simulation};
use imaging::{BLUR, GRAYSCALE};
use manifest::{Cores, Input, ManifestProblem};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn all_agree(problem: &ManifestProblem, output: &str, input: &Input) {
    let device = Device::simulator(Simulation::CHECKED);
    let mut trial = Trial::new(problem, &device, input).unwrap();
    let mut serial = input.blank_outputs();
    problem.twin().unwrap()(Cores::One, input, &mut serial);
    assert_eq!(
        trial.expected().unwrap().get::<u8>(output),
        serial.get::<u8>(output)
    );

    for solution in problem.solution_names() {
        let entry = (problem as &dyn Exercise).entry(solution).unwrap();
        let outcome = trial.run(&Program::load(problem, &device, &entry).unwrap());
        let diagnostics = trial.judge(outcome).unwrap().diagnostics;
        assert!(diagnostics.is_empty(), "{solution}: {diagnostics:#?}");
    }
}

/// The tuned blur divides by multiplying, which would first go wrong at the largest sums.
#[test]
fn bright_pictures_blur_exactly() {
    for height in [1, 2, 9] {
        let mut input = BLUR
            .input_with(&[("width", 48), ("height", height)], 0)
            .unwrap();
        input
            .arrays
            .get_mut::<u8>("in")
            .iter_mut()
            .for_each(|byte| *byte |= 254);
        all_agree(&BLUR, "out", &input);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 24, ..Default::default() })]

    #[test]
    fn all_agree_at_any_size(
        width in prop_oneof![1..70_usize, (1..5_usize).prop_map(|patches| 16 * patches)],
        height in 1..80_usize,
        radius in prop_oneof![Just(1), 0..8_usize],
        seed: u32,
    ) {
        let scalars = [("width", width), ("height", height), ("radius", radius)];
        all_agree(&GRAYSCALE, "gray", &GRAYSCALE.input_with(&scalars, seed).unwrap());
        all_agree(&BLUR, "out", &BLUR.input_with(&scalars, seed).unwrap());
    }
}
