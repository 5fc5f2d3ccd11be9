//! Finds a program's host function, and compiles it to PTX for the interpreter.

mod entry;
mod misuse;
mod needs_nvcc;
mod plain_call;
mod signature;
mod stubs;
mod unmarked;

pub use entry::{ENTRY, HostCode};
pub(crate) use entry::{
    compile_for_host, definition_in, entry_point, is_in_entry, unless_left_out,
};
pub use misuse::{check_kernels, explain_missing, unused_launches};
pub use signature::{Signature, is_word_part, last_word};
pub use stubs::kernel_symbols;
pub use unmarked::unmarked_functions;
