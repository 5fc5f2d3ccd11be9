//! Runs CUDA C++ on an NVIDIA card or on the simulator, behind one API.
//!
//! This is the only crate that knows cudarc. It knows nothing of problems or scores.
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

mod backend;
mod device;

mod host_log;
mod launcher;
mod memory;
mod module;
mod parsed;
mod platform;
mod runtime;
mod scratch;
mod stopwatch;

pub use backend::{Simulation, Surveyed, is_reset};
pub use cuda_compile::native;
pub use cuda_compile::{
    CacheEntry, Compiler, CompilerChoice, Files, Folder, Headers, KernelUsage, MAX_FILE_BYTES,
    Nvrtc, PUBLIC_HEADERS, Source, Target, Watch, cache_folder, compile, editor_files,
    is_source_file, prebuild,
};
pub use cuda_runtime::{
    AllocationStep, Argument, ArgumentKind, ByValue, Call, Dim3, Event, HostMemory, HostRun,
    POISON, Properties, Shape, Slice,
};
pub use device::Device;
pub use diagnostic::{
    Diagnostic, Error, Kind, Lead, Place, Result, Severity, Thread, atomic, text,
};
pub use launcher::Launcher;
pub use memory::{Buffer, HostBuffer, HostSlice};
pub use module::Module;
pub use platform::Platform;
pub use simt::model;
pub use simt::occupancy;
pub use simt::trace;
pub use simt::{
    AddressMode, Card, ChannelKind, Counters, LaunchProfile, LineCounters, MAX_BUFFER_BYTES,
    Texture, Unit,
};
pub use stopwatch::Clock;
