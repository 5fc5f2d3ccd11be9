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
mod argument;
mod blocks;
mod call;
mod command;
mod copy;
mod device;
mod handles;
mod host_block;
mod kernel;
mod launch;
mod memory;
mod mistake;
mod program;
mod properties;
mod run;
mod shape;
mod slice;

pub use argument::{Argument, ArgumentKind, ByValue};
pub use call::Call;
pub use command::{Bytes, Command, Event, Stream};
pub use device::Device;
pub use host_block::{HostBlock, HostMemory, HostRange, POISON};
pub use kernel::Kernel;
pub use program::HostProgram;
pub use properties::Properties;
pub use run::HostRun;
pub use shape::{Dim3, Shape};
pub use slice::Slice;
