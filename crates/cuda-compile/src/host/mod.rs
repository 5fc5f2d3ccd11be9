//! Finds a program's host function, and compiles it to PTX for the interpreter.

mod entry;
mod misuse;
mod plain_call;
mod signature;
mod stubs;
mod unmarked;

pub(crate) use entry::compile_for_host;
pub use entry::{ENTRY, HostCode};
pub use misuse::{check_kernels, explain_missing, unused_launches};
pub use signature::{Signature, is_word_part, last_word};
pub use stubs::kernel_symbols;
pub use unmarked::unmarked_functions;
