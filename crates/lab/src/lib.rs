//! Short lessons on the SIMT model, and the occupancy calculator.
//!
//! A lesson runs kernels from `kernels/lab` on the simulator and lays out what was counted as a
//! [`Page`]. It holds no figure of its own, and knows nothing of problems or scores.

mod apparatus;
pub mod calculator;
mod census;
mod flags;
mod lessons;
mod page;

pub use flags::block_shape;
pub use lessons::Lesson;
pub use page::Page;
