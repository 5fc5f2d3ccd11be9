//! The kernels of a neural network, from convolution to attention.
//!
//! Each is a file in `manifests`, which also derives its tolerance. Rust adds its CPU twins, and its
//! classic wrong answers.

mod reviews;
mod twins;

use std::sync::LazyLock;

use half::f16;
use include_dir::include_dir;
use manifest::{BuiltIn, ManifestProblem, Part, Review, Twin};

/// A 7 x 7 filter over a picture of floats.
pub static CONVOLUTION: LazyLock<ManifestProblem> =
    LazyLock::new(|| problem("convolution", twins::convolution, reviews::convolution));
/// The product of two matrices of floats.
pub static MATMUL: LazyLock<ManifestProblem> =
    LazyLock::new(|| problem("matmul", twins::matmul::<f32>, reviews::matmul));
/// The softmax of each row of a matrix.
pub static SOFTMAX: LazyLock<ManifestProblem> =
    LazyLock::new(|| problem("softmax", twins::softmax, reviews::softmax));
/// The product of two matrices of halves, summed as floats.
pub static MATMUL_HALF: LazyLock<ManifestProblem> =
    LazyLock::new(|| problem("matmul_half", twins::matmul::<f16>, reviews::matmul));
/// Scaled dot-product attention on halves, with no mask.
pub static ATTENTION: LazyLock<ManifestProblem> =
    LazyLock::new(|| problem("attention", twins::attention, reviews::attention));

static PART: Part = Part {
    name: "tensors",
    manifests: include_dir!("$CARGO_MANIFEST_DIR/manifests"),
    solutions: include_dir!("$CARGO_MANIFEST_DIR/../../kernels/tensors/solutions"),
};

fn problem(name: &'static str, twin: Twin, review: Review) -> ManifestProblem {
    ManifestProblem::from(BuiltIn {
        review,
        ..PART.problem(name, twin)
    })
}
