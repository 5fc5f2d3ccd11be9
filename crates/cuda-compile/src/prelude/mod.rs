//! The declarations that every [`Source`](crate::Source) is compiled with.

/// The name under which the compiler includes them.
pub(crate) const PRELUDE_NAME: &str = "gpulab-std/prelude.h";

/// Stands in for the C and C++ headers.
pub(crate) const STANDARD: &str = include_str!("standard.h");

/// The CUDA runtime, as a host function on the interpreter sees it. A native process shares `api`.
pub(crate) const RUNTIME: &str = concat!(
    include_str!("interpreter.h"),
    include_str!("api/calls.h"),
    include_str!("api/errors.h"),
    include_str!("api/memory.h"),
    include_str!("api/streams.h"),
    include_str!("api/device.h"),
    "#ifndef GPULAB_FEW_TYPES\n",
    include_str!("api/attributes.h"),
    include_str!("api/volumes.h"),
    include_str!("api/textures.h"),
    "#endif\n",
    include_str!("overloads.h"),
    include_str!("host_library.h"),
);

/// Sets apart the compilation that is for the host function.
pub(crate) const HOST_PASS_OPTION: &str = "-DGPULAB_HOST_PASS";
