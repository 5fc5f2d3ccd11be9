//! The errors that the runtime gives a whole program.

use std::fmt;

/// A value of `cudaError_t`. Each mistake has the one that an H100 gives for it under CUDA 13.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is CUDA's own name, less `cudaError`")]
pub enum Code {
    InvalidValue = 1,
    MemoryAllocation = 2,
    InvalidPitchValue = 12,
    InvalidSymbol = 13,
    InvalidMemcpyDirection = 21,
    InvalidDevice = 101,
    InvalidResourceHandle = 400,
    IllegalAddress = 700,
    LaunchOutOfResources = 701,
    LaunchTimeout = 702,
    Assert = 710,
    HostMemoryAlreadyRegistered = 712,
    HostMemoryNotRegistered = 713,
    MisalignedAddress = 716,
    LaunchFailure = 719,
    CooperativeLaunchTooLarge = 720,
    NotSupported = 801,
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "cudaError{self:?}")
    }
}
