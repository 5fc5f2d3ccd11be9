//! Convolution, matrix products, softmax and attention, on matrices that are stored row after row.
//!
//! All arithmetic is in `f64`, and each result is rounded once. So a kernel's distance from these is
//! its own error. Every function fills `out`.

pub mod parallel;
mod rows;
pub mod serial;

pub use self::rows::{FILTER_SIDE, HEAD_WIDTH};
