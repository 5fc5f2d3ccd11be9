//! Runs PTX on the CPU, with checks and counters.
//!
//! A [`Machine`] lowers a kernel (`lower`, `kernel`) and spreads its blocks over the cores
//! (`schedule`). The executor (`exec`, `alu`) runs them, and observers (`observe`) watch it do so.
//! A machine that keeps its `history` can run a launch again, to [`trace`] it.
//!
//! ```
//! use simt::{Machine, Options, Shape};
//!
//! let module = ptx::parse(
//!     ".version 8.0 .target sm_75 .address_size 64
//!      .entry fill(.param .u64 out) {
//!          .reg .b32 %thread; .reg .b64 %address;
//!          mov.u32 %thread, %tid.x;
//!          ld.param.u64 %address, [out];
//!          mad.wide.u32 %address, %thread, 4, %address;
//!          st.global.u32 [%address], %thread;
//!          ret;
//!      }",
//! )?;
//! let mut machine = Machine::new(Options::default());
//! let module = machine.load(module.into())?;
//! let out = machine.allocate("out", 4 * 30, 4)?;
//! machine.launch(module, "fill", Shape::linear(1, 32), &[&out.to_le_bytes()])?;
//!
//! let findings = machine.take_findings();
//! assert_eq!(findings[0].message, "write of `out[30]`, past the end of `out`, which has 30 elements");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alu;
mod card;
mod error;
mod exec;
mod finding;
mod history;
mod host;
mod kernel;
mod limits;
mod lower;
mod machine;
mod memory;
pub mod model;
mod module;
mod monitor;
mod observe;
pub mod occupancy;
mod options;
mod registers;
mod report;
mod schedule;
mod shape;
mod tensor;
mod texture;
pub mod trace;

pub use card::{Card, Unit};
pub use error::{LaunchError, MemoryError};
pub use finding::{Finding, Related};
pub use host::{
    FIRST_HEAP_ADDRESS, HostAccess, HostCall, HostHeap, HostOptions, HostStep, HostThread,
};
pub use limits::{MAX_BUFFER_BYTES, MAX_LAUNCH_THREADS, OUTPUT_LIMIT};
pub use machine::{Assembled, Machine, ModuleId};
pub use memory::address::HOST_MAPPED;
pub use memory::words::Mapping;
pub use monitor::Monitor;
pub use observe::counters::{Counters, LaunchProfile, LineCounters};
pub use observe::touches::Touched;
pub use options::{Checks, Options};
pub use shape::Shape;
pub use texture::{AddressMode, ChannelKind, Texture, TextureError};
