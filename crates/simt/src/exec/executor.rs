//! The executor's own state. The files beside this one give it its methods.

use super::block::Common;
use super::warp::Warp;
use super::{Launch, Log};
use crate::observe::Observer;

/// Runs blocks on one core.
pub(crate) struct Executor<'a, O> {
    pub(crate) launch: &'a Launch<'a>,
    pub(crate) observer: O,
    pub(crate) log: Log,
    /// The most warp instructions that it may run.
    pub(crate) budget: u64,
    /// Whether to keep what it takes to undo the writes to device memory.
    pub(crate) is_undoable: bool,
}

/// One warp in motion, with all that it can reach.
pub(super) struct Running<'r, 'a, O: Observer> {
    pub(super) executor: &'r mut Executor<'a, O>,
    pub(super) launch: &'a Launch<'a>,
    pub(super) warp: &'r mut Warp,
    pub(super) block: &'r mut Common<O::Block>,
}
