//! The executor's own state. The files beside this one give it its methods.

use super::block::Common;
use super::route::Route;
use super::warp::Warp;
use super::{Deferred, Launch, Log, Shelf};
use crate::observe::Observer;

/// Runs blocks on one core. It shares no cache line with the next core's.
#[repr(align(128))]
pub(crate) struct Executor<'a, O> {
    pub(crate) launch: &'a Launch<'a>,
    pub(crate) observer: O,
    pub(crate) log: Log,
    /// The most warp instructions that it may run.
    pub(crate) budget: u64,
    /// Whether to keep what it takes to undo the writes to device memory.
    pub(crate) is_undoable: bool,
    /// The atomics that it has put off, if it may.
    pub(crate) deferred: Option<Deferred>,
    pub(crate) scripts: Shelf<'a>,
    /// The last route of each access, by site.
    pub(super) routes: Vec<Option<Route<'a>>>,
}

impl<'a, O> Executor<'a, O> {
    /// One whose writes take effect at once, and for good.
    pub(crate) fn new(launch: &'a Launch<'a>, observer: O, log: Log, budget: u64) -> Self {
        Self {
            launch,
            observer,
            log,
            budget,
            is_undoable: false,
            deferred: None,
            scripts: Shelf::closed(),
            routes: Vec::new(),
        }
    }
}

/// One warp in motion, with all that it can reach.
pub(super) struct Running<'r, 'a, O: Observer> {
    pub(super) executor: &'r mut Executor<'a, O>,
    pub(super) launch: &'a Launch<'a>,
    pub(super) warp: &'r mut Warp,
    pub(super) block: &'r mut Common<O::Block>,
}
