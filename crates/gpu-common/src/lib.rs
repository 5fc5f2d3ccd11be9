//! Compiles CUDA C++ and runs it, on an NVIDIA card or on the simulator, behind one API.
//!
//! This is the only crate that knows cudarc and the compilers. It knows nothing of problems or scores.
//!
//! ```
//! use gpu_common::{Device, Shape, Simulation, Source};
//!
//! let source = Source::from_text(
//!     "twice.cu",
//!     "__global__ void twice(int* data) { data[threadIdx.x] *= 2; }",
//! );
//! let device = Device::simulator(Simulation::CHECKED);
//! let module = device.load(&source)?;
//! let data = device.upload("data", &[1, 2, 3])?;
//! module.launcher().launch("twice", Shape::new(1, 3), &[&*data])?;
//! assert_eq!(device.read(*data)?, [2, 4, 6]);
//! # Ok::<(), gpu_common::Error>(())
//! ```

mod argument;
pub mod atomic;
mod backend;
mod clang;
mod compile;
mod device;
mod diagnostic;
mod error;
mod host;
mod kernel;
mod launcher;
mod memory;
mod module;
mod nvrtc;
mod scratch;
mod shape;
mod source;
mod stopwatch;
pub mod text;
mod usage;

pub use argument::{Argument, ArgumentKind, ByValue};
pub use backend::{Event, Properties, Simulation, Surveyed};
pub use clang::Clang;
pub use compile::{Compiled, Compiler, CompilerKind, Target, cache_folder, compile};
pub use device::Device;
pub use diagnostic::{Diagnostic, Place, Severity};
pub use error::{Error, Result};
pub use host::{Call, HostRun, prebuild};
pub use launcher::Launcher;
pub use memory::{Buffer, HostBuffer, HostMemory, HostSlice, POISON, Slice};
pub use module::Module;
pub use nvrtc::Nvrtc;
pub use shape::{Dim3, Shape};
pub use simt::model;
pub use simt::occupancy;
pub use simt::{Counters, LaunchProfile};
pub use source::{Files, Folder, MAX_FILE_BYTES, PUBLIC_HEADERS, Source, is_source_file};
pub use stopwatch::Clock;
pub use usage::KernelUsage;
