//! The CUDA runtime API, written once.
//!
//! The C++ side of it (`prelude/api` in `cuda-compile`) turns each of CUDA's functions into a few
//! plain calls, which `api` answers. A call is checked against what is known of its pointers
//! (`arrays`) and of what may still be running (`order`), and becomes work for the device.
//!
//! The runtime knows a [`Device`] and a [`Caller`] only through those traits. It has two callers:
//! a graded host function ([`HostRun`]), whose first mistake ends it, and a
//! [`WholeProgram`], which is handed CUDA's error codes and carries on.

mod access;
mod allocations;
mod api;
mod argument;
mod arrays;
mod caller;
mod code;
mod command;
mod device;
mod function;
mod handles;
mod history;
mod host_block;
mod interpreter;
mod kernel;
mod mistake;
mod order;
mod properties;
mod runtime;
mod shape;
mod site;
mod slice;
mod whole_program;

pub use access::Direction;
pub use allocations::{AllocationStep, Allocations};
pub use argument::{Argument, ArgumentKind, ByValue};
pub use caller::{Allocation, Caller, Effects, Launch, Side, Variable};
pub use code::Code;
pub use command::{Bytes, Command, Event, Region, Stream};
pub use device::Device;
pub use function::{Call, Happening, Host, HostRun, HostVariable, Loaded, Process};
pub use history::History;
pub use host_block::{HostBlock, HostBytes, HostMemory, HostRange, POISON};
pub use interpreter::HostProgram;
pub use kernel::Kernel;
pub use properties::Properties;
pub use shape::{Dim3, Shape};
pub use site::Site;
pub use slice::Slice;
pub use whole_program::{Pending, Request, WholeProgram};
