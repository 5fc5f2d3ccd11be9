//! Reads PTX text into a typed program. This crate knows nothing of how a program is run.
//!
//! ```
//! let text = ".version 8.0 .target sm_75 .address_size 64
//!     .entry fill(.param .u64 out) { ret; }";
//! let module = ptx::parse(text)?;
//! let (_, kernel) = module.kernels().next().unwrap();
//! assert_eq!((kernel.name.as_str(), kernel.params[0].size), ("fill", 8));
//! # Ok::<(), ptx::Error>(())
//! ```

mod parser;
mod program;

pub use parser::{Error, link, parse};
pub use program::asynchronous::*;
pub use program::compute::*;
pub use program::id::*;
pub use program::instruction::*;
pub use program::matrix::*;
pub use program::module::*;
pub use program::operand::*;
pub use program::ordering::*;
pub use program::shape::*;
