//! The problem `blur`: each pixel becomes the mean of the square around it.

use cpu_ref::imaging::{parallel, serial};
use exercise::Mismatch;
use manifest::{Arrays, BuiltIn, Cores, Input, ManifestProblem};

use crate::mismatch::illustrate;
use crate::part::{PART, per_pixel};

/// The largest radius that a kernel is given. The sum of such a square still fits an `int`.
pub const MAX_RADIUS: usize = 1000;

pub(crate) fn problem() -> ManifestProblem {
    ManifestProblem::from(BuiltIn {
        launch: Some(|launcher, args| per_pixel(launcher, args, "blur")),
        review,
        ..PART.problem("blur", on_cpu)
    })
}

fn on_cpu(cores: Cores, input: &Input, output: &mut Arrays) {
    let (bytes, out) = (input.arrays.get("in"), output.get_mut("out"));
    let (width, radius) = (input.count("width"), input.count("radius"));
    match cores {
        Cores::One => serial::blur(bytes, width, radius, out),
        Cores::All => parallel::blur(bytes, width, radius, out),
    }
}

fn review(
    mismatch: Mismatch,
    input: &Input,
    expected: &Arrays,
    output: &Arrays,
) -> Result<(), Mismatch> {
    Err(illustrate(
        mismatch,
        input,
        expected.get("out"),
        output.get("out"),
    ))
}
