//! The arguments that a host function is called with, and what becomes of its result.

use crate::{Argument, HostMemory, Slice};

/// One call of a host function, built up an argument at a time.
#[derive(Default)]
pub struct Call {
    pub(crate) arguments: Vec<Passed>,
    pub(crate) result: Option<Slice<u8>>,
    pub(crate) pins_host_arrays: bool,
    pub(crate) times_kernels_alone: bool,
}

pub(crate) enum Passed {
    Value(Vec<u8>),
    HostInput(Slice<u8>),
    HostOutput(Slice<u8>),
}

impl Call {
    /// A call with no arguments yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Passes a number, a struct, or a pointer to a device array.
    pub fn with(self, argument: impl Argument) -> Self {
        self.passing(Passed::Value(argument.bytes().to_vec()))
    }

    /// Passes a pointer to a copy of `array` in host memory. Making that copy takes no time.
    pub fn with_host_input<T>(self, array: Slice<T>) -> Self {
        self.passing(Passed::HostInput(array.cast()))
    }

    /// Passes a pointer to uninitialised host memory, which is afterwards copied to `array`.
    pub fn with_host_output<T>(self, array: Slice<T>) -> Self {
        self.passing(Passed::HostOutput(array.cast()))
    }

    /// Stores what the function returns in `result`, which has one element of that type.
    pub fn returning_into<T>(mut self, result: Slice<T>) -> Self {
        self.result = Some(result.cast());
        self
    }

    /// Keeps the host inputs and outputs in this kind of memory. The default is pageable.
    pub fn with_host_memory(mut self, memory: HostMemory) -> Self {
        self.pins_host_arrays = memory == HostMemory::Pinned;
        self
    }

    /// Stops the clock for each copy to or from host memory, once the device is idle.
    pub fn timing_kernels_alone(mut self) -> Self {
        self.times_kernels_alone = true;
        self
    }

    fn passing(mut self, argument: Passed) -> Self {
        self.arguments.push(argument);
        self
    }
}
