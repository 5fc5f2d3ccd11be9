//! The tools that keep the course honest. Students need none of them.

pub mod accuracy;
mod audit;
pub mod calibrate;
mod fault;
pub mod peers;

pub use audit::{Audit, Proof};
pub use fault::Fault;
