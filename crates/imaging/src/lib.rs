//! The warm-ups on pictures: grayscale, and a box blur of any radius.
//!
//! Each is a file in `manifests`. Rust adds its CPU twins, the launch that students are given, and
//! pictures of a wrong output.

mod blur;
mod grayscale;
mod mismatch;
mod part;

use std::sync::LazyLock;

pub use blur::MAX_RADIUS;
use manifest::ManifestProblem;

/// From three bytes a pixel to one.
pub static GRAYSCALE: LazyLock<ManifestProblem> = LazyLock::new(grayscale::problem);
/// A box blur of one channel.
pub static BLUR: LazyLock<ManifestProblem> = LazyLock::new(blur::problem);
