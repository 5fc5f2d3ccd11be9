//! The warm-ups on arrays: eight patterns that most kernels are made of.
//!
//! Each is a file in `manifests`. Rust adds its CPU twins, the launches that students are given, and
//! its classic wrong answers.

mod elementwise;
mod inclusive_scan;
mod indexed;
mod part;
mod reduce;
mod stencil;
mod transpose;

use std::sync::LazyLock;

use manifest::ManifestProblem;

/// `c = a + b`.
pub static VECTOR_ADD: LazyLock<ManifestProblem> = LazyLock::new(elementwise::vector_add);
/// Adds 10 to each element, from a two-dimensional grid of three-dimensional blocks.
pub static MAP: LazyLock<ManifestProblem> = LazyLock::new(elementwise::map);
/// `out[i] = in[indices[i]]`.
pub static GATHER: LazyLock<ManifestProblem> = LazyLock::new(indexed::gather);
/// `out[indices[i]] = in[i]`.
pub static SCATTER: LazyLock<ManifestProblem> = LazyLock::new(indexed::scatter);
/// Sums the seven elements around each.
pub static STENCIL: LazyLock<ManifestProblem> = LazyLock::new(stencil::problem);
/// Turns a matrix's rows into columns.
pub static TRANSPOSE: LazyLock<ManifestProblem> = LazyLock::new(transpose::problem);
/// Sums an array.
pub static REDUCE: LazyLock<ManifestProblem> = LazyLock::new(reduce::problem);
/// The running sum of an array.
pub static INCLUSIVE_SCAN: LazyLock<ManifestProblem> = LazyLock::new(inclusive_scan::problem);
