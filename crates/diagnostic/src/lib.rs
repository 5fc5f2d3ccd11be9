//! What every crate says things with: a [`Diagnostic`] about a line of CUDA, an [`Error`], and
//! [`text`] as people read and save it. It knows nothing of compilers or devices.

pub mod atomic;
mod diagnostic;
mod error;
mod kind;
mod lead;
pub mod text;

pub use diagnostic::{Diagnostic, Place, Severity};
pub use error::{Error, Result};
pub use kind::Kind;
pub use lead::{Lead, Thread};
