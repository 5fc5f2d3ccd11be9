//! Compiles CUDA C++, for the simulator or for a card.
//!
//! A [`Source`] is a file with all that it includes. NVRTC or clang makes PTX of it, and the result
//! is cached by content. This crate runs nothing that it compiles.

mod assemble;
mod cache;
mod clang;
mod compile;
mod compiler;
mod editor;
mod failure;
pub mod host;
pub mod native;
mod nvrtc;
mod output;
mod prebuild;
mod prebuilt;
mod prelude;
mod runaway;
mod source;
mod usage;
mod watch;
mod wheels;

pub use assemble::assemble;
pub use cache::{Entry as CacheEntry, cache_folder};
pub use clang::Clang;
pub use compile::compile;
pub use compiler::{Compiler, CompilerChoice};
pub use editor::editor_files;
pub use nvrtc::Nvrtc;
pub use nvrtc::headers::Headers;
pub use output::{Compiled, Target};
pub use prebuild::prebuild;
pub use source::{Files, Folder, INSTANCE, MAX_FILE_BYTES, PUBLIC_HEADERS, Source, is_source_file};
pub use usage::KernelUsage;
pub use watch::Watch;
