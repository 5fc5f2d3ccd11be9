//! The function with which a solution can take over its own launches.

use gpu_common::Call;

use crate::Problem;

/// A problem's host function. A file that defines it is run by it, and not by launch code in Rust.
pub struct HostFunction<P: Problem> {
    pub(crate) signature: &'static str,
    pub(crate) call: fn(&P::Args) -> Call,
    pub(crate) builds_on: Option<&'static str>,
    pub(crate) takes_host_arrays: bool,
}

impl<P: Problem> HostFunction<P> {
    /// `signature` is in C++, with every parameter named, and `call` gives the arguments for it.
    pub const fn new(signature: &'static str, call: fn(&P::Args) -> Call) -> Self {
        Self {
            signature,
            call,
            builds_on: None,
            takes_host_arrays: false,
        }
    }

    /// Names another problem's host function, which a file may define instead of this one. Launch
    /// code can then use it, through [`Launcher::call_host`](gpu_common::Launcher::call_host).
    pub const fn building_on(mut self, signature: &'static str) -> Self {
        self.builds_on = Some(signature);
        self
    }

    /// Has the starter say that the arrays are in host memory.
    pub const fn taking_host_arrays(mut self) -> Self {
        self.takes_host_arrays = true;
        self
    }

    pub(crate) fn signatures(&self) -> Vec<&'static str> {
        [self.signature].into_iter().chain(self.builds_on).collect()
    }

    /// What the starter ends with.
    pub(crate) fn note(&self) -> String {
        let side = if self.takes_host_arrays {
            "host"
        } else {
            "device"
        };
        format!(
            "\n// The launches are made for you. To make your own instead, with any kernels and any\n\
             // <<<grid, block>>>, define this function here. Its arrays are in {side} memory.\n\
             //\n\
             //     {}\n\
             //\n\
             // Guide: docs/student/launches.md\n",
            self.signature
        )
    }
}
