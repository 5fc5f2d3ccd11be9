//! Runs a program's own host function, written in plain CUDA, in place of launch code in Rust.
//!
//! The function is compiled to PTX like everything else, and runs as one thread on the interpreter
//! (`program`), so that none of it is ever native code. Its calls of the CUDA runtime (`runtime.h`)
//! are checked (`api`, `allocate`, `copy`, `launch`) against what is known of its pointers
//! (`memory`), and become commands for the device (`command`).
//!
//! The interpreter is far slower than the host that it stands for, so it runs off the clock (`run`).

mod allocate;
mod api;
mod blocks;
mod call;
mod command;
mod copy;
mod handles;
mod launch;
mod log;
mod memory;
mod mistake;
mod program;
mod run;

pub use call::Call;
pub(crate) use log::HostLog;
pub(crate) use program::HostProgram;
pub use run::HostRun;
