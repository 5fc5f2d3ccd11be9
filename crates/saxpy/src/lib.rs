//! The first part of the course: `result = alpha * x + y`, and what it costs to get the data there.

mod problem;
mod reference;
mod transfers;

pub use problem::{Saxpy, SaxpyArgs, Vectors};
pub use transfers::{Transfers, makes_own_transfers, round_trip};
