//! The problem `grayscale`: each pixel's brightness, truncated.

use cpu_ref::imaging::{brightness, parallel, serial};
use exercise::{Mismatch, compare};
use manifest::{Arrays, BuiltIn, Cores, Input, ManifestProblem};

use crate::mismatch::illustrate;
use crate::part::{PART, per_pixel};

pub(crate) fn problem() -> ManifestProblem {
    ManifestProblem::from(BuiltIn {
        launch: Some(|launcher, args| per_pixel(launcher, args, "grayscale")),
        review,
        ..PART.problem("grayscale", on_cpu)
    })
}

fn on_cpu(cores: Cores, input: &Input, output: &mut Arrays) {
    let (rgb, gray) = (input.arrays.get("rgb"), output.get_mut("gray"));
    match cores {
        Cores::One => serial::grayscale(rgb, gray),
        Cores::All => parallel::grayscale(rgb, gray),
    }
}

/// Where the exact brightness is a whole number, floats may fall just short of it. Anywhere else
/// it is a hundredth or more from one, which is far beyond their error.
fn review(_: Mismatch, input: &Input, expected: &Arrays, output: &Arrays) -> Result<(), Mismatch> {
    let (colors, out) = (input.arrays.get("rgb").chunks(3), output.get::<u8>("gray"));
    let mut wanted = expected.get::<u8>("gray").to_vec();
    for ((wanted, &actual), color) in wanted.iter_mut().zip(out).zip(colors) {
        if actual != *wanted && brightness(color) == 100 * (u32::from(actual) + 1) {
            *wanted = actual;
        }
    }
    compare::exact("gray", &wanted, out).map_err(|it| illustrate(it, input, &wanted, out))
}

#[cfg(test)]
mod tests {
    use exercise::Definition;

    use super::*;

    #[test]
    fn one_less_is_forgiven_only_where_floats_can_explain_it() {
        let problem = problem();
        let mut input = problem
            .input_with(&[("width", 2), ("height", 1)], 0)
            .unwrap();
        // Their exact brightnesses are 99 and 53.55.
        input
            .arrays
            .get_mut::<u8>("rgb")
            .copy_from_slice(&[100, 100, 100, 255, 0, 0]);
        let mut expected = input.blank_outputs();
        on_cpu(Cores::One, &input, &mut expected);
        let passes = |gray: [u8; 2]| {
            let mut output = input.blank_outputs();
            output.get_mut("gray").copy_from_slice(&gray);
            problem.compare(&input, &expected, &output).is_ok()
        };
        assert!(passes([99, 53]) && passes([98, 53]));
        assert!(
            ![[97, 53], [100, 53], [99, 52], [99, 54]]
                .into_iter()
                .any(passes)
        );
    }
}
