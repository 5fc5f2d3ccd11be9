//! Runs a graded host function on the interpreter, so that none of it is ever native code.
//!
//! The function is compiled to PTX like everything else, and runs as one thread (`program`). Besides
//! the runtime it has a little of the C library (`library`), and the calls that the compilers turn a
//! launch into (`launch`).

mod blocks;
mod engine;
mod host;
mod launch;
mod library;
mod program;

pub use program::HostProgram;
