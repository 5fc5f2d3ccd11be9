//! What the two problems' launch code is given.

use gpu_common::{Call, Slice};

/// What scan's launch code is given. Both buffers are padded to a power of two, with garbage.
pub struct ScanArgs {
    /// How many elements count.
    pub(crate) n: usize,
    /// The input, which may be overwritten.
    pub(crate) input: Slice<i32>,
    /// Starts as a copy of the input.
    pub(crate) result: Slice<i32>,
}

pub(crate) const EXCLUSIVE_SCAN: &str = "void exclusive_scan(int* input, int N, int* result)";
pub(crate) const FIND_REPEATS: &str = "int find_repeats(int* input, int length, int* output)";

impl ScanArgs {
    /// The arguments of [`EXCLUSIVE_SCAN`].
    pub(crate) fn call(&self) -> Call {
        Call::new()
            .with(self.input)
            .with(self.n as i32)
            .with(self.result)
    }
}

/// What find_repeats' launch code is given. Both arrays are padded to a power of two, with garbage.
pub struct FindRepeatsArgs {
    /// How many elements count.
    pub(crate) n: usize,
    /// The input, which may be overwritten.
    pub(crate) input: Slice<i32>,
    /// Receives the indices, ascending.
    pub(crate) output: Slice<i32>,
    /// One element, which receives their count.
    pub(crate) count: Slice<i32>,
}
