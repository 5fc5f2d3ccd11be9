//! The first part of the course: `result = alpha * x + y`, and what it costs to get the data there.

mod args;
mod problem;
mod reference;
mod transfers;

pub use args::SaxpyArgs;
pub use problem::{Saxpy, Vectors};
pub use transfers::{Transfers, makes_own_transfers, round_trip};
