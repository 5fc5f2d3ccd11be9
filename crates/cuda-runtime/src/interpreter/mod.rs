//! Runs a graded host function, written in plain CUDA, in place of launch code in Rust.
//!
//! The function is compiled to PTX like everything else, and runs as one thread on the interpreter
//! (`program`), so that none of it is ever native code. Besides the runtime it has a little of the
//! C library (`library`), and the calls that the compilers turn a launch into (`launch`).
//!
//! The interpreter is far slower than the host that it stands for, so it runs off the clock (`run`).

mod blocks;
mod call;
mod caller;
mod launch;
mod library;
mod loaded;
mod program;
mod run;

pub use call::Call;
pub use loaded::Loaded;
pub use program::HostProgram;
pub use run::HostRun;
