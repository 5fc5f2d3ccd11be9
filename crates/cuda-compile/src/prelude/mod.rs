//! The declarations that every [`Source`](crate::Source) is compiled with.

/// The name under which the compiler includes them.
pub(crate) const PRELUDE_NAME: &str = "gpulab-std/prelude.h";

/// Stands in for the C and C++ headers.
pub(crate) const STANDARD: &str = include_str!("standard.h");

/// The CUDA runtime, as a host function on the interpreter sees it.
pub(crate) const RUNTIME: &str = include_str!("runtime.h");

/// Sets apart the compilation that is for the host function.
pub(crate) const HOST_PASS_OPTION: &str = "-DGPULAB_HOST_PASS";
