//! Runs a graded host function, written in plain CUDA, in place of launch code in Rust.
//!
//! The function runs on the interpreter or as a `process` of its own. Either is an `engine` that
//! `run` drives from one call of the runtime to the next, so both get the same findings and times.

mod call;
mod caller;
mod engine;
mod host;
mod loaded;
mod process;
mod refusals;
mod run;

pub use call::Call;
pub(crate) use caller::Graded;
pub(crate) use engine::{Engine, Input, Step};
pub use host::{Host, HostVariable};
pub use loaded::Loaded;
pub use process::{Happening, Process};
pub use run::HostRun;
