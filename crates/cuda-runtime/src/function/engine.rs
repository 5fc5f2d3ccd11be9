//! What it takes to run a host function from one call of the runtime to the next.

use std::time::Duration;

use diagnostic::Result;

use crate::runtime::{Reply, Runtime};

pub(crate) trait Engine<'a> {
    /// Runs the function up to its next call, and has `runtime` answer that.
    fn step(&mut self, runtime: &mut Runtime<'a>, input: Input) -> Result<Step<'a>>;
    /// Hears that the last call made a launch.
    fn note_launch(&mut self) {}
}

pub(crate) enum Input<'a> {
    /// The function's own, with which it starts.
    Arguments(&'a [&'a [u8]]),
    /// What its last call returns.
    Value(u64),
}

pub(crate) enum Step<'a> {
    Called(Reply<'a>),
    Returned {
        result: Vec<u8>,
        /// The work of its own that it is to be charged for.
        cpu_time: Duration,
    },
}
