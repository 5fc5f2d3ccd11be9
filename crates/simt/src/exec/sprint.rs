//! Runs the operations that nobody needs to hear of, which are most, with the least ado.

use std::iter::once;

use super::route::{Route, Shortcut};
use super::transfer;
use crate::kernel::{Guard, Op, OpKind, Site};
use crate::observe::Observer;
use crate::registers::{ALL_LANES, Mask, Registers};

/// All that such an operation can reach.
pub(super) struct Sprint<'s, 'a, O: Observer> {
    /// The warp's number in its block.
    pub(super) warp: usize,
    pub(super) registers: &'s mut Registers,
    pub(super) shared: &'s mut [u32],
    pub(super) routes: &'s [Option<Route<'a>>],
    /// [`Log::changes`](super::Log::changes).
    pub(super) changes: &'s mut u64,
    pub(super) observer: &'s mut O,
    pub(super) watched: &'s O::Block,
}

impl<'a, O: Observer> Sprint<'_, 'a, O> {
    /// Runs `ops` up to the first that needs more than this, and returns that one.
    #[inline(always)]
    pub(super) fn run<'o>(
        mut self,
        ops: &mut impl Iterator<Item = &'o Op>,
        mask: Mask,
    ) -> Option<&'o Op> {
        for op in ops {
            let is_done = match &op.kind {
                _ if op.guard != Guard::ALWAYS => false,
                OpKind::Compute(compute) => {
                    compute.alu.run(self.registers, &compute.slots, mask);
                    true
                }
                &OpKind::Access(site) => self.access(site, mask),
                _ => false,
            };
            if !is_done {
                return Some(op);
            }
        }
        None
    }

    /// Takes the site's shortcut, and tells whether it could.
    #[inline(always)]
    pub(super) fn access(&mut self, site: Site, mask: Mask) -> bool {
        match self.routes.get(site as usize) {
            Some(Some(route)) if route.shortcut.is_none() => false,
            Some(Some(route)) if mask == ALL_LANES => self.take_shortcut(site, route, ALL_LANES),
            Some(Some(route)) => self.reborrow().take_shortcut_apart(site, route, mask),
            _ => false,
        }
    }

    /// Kept out of line, or every path would first prepare for a mask that few have.
    #[inline(never)]
    fn take_shortcut_apart(mut self, site: Site, route: &Route, mask: Mask) -> bool {
        self.take_shortcut(site, route, mask)
    }

    #[inline(always)]
    fn reborrow(&mut self) -> Sprint<'_, 'a, O> {
        Sprint {
            warp: self.warp,
            registers: self.registers,
            shared: self.shared,
            routes: self.routes,
            changes: self.changes,
            observer: self.observer,
            watched: self.watched,
        }
    }

    #[inline(always)]
    fn take_shortcut(&mut self, site: Site, route: &Route, mask: Mask) -> bool {
        let rows = &mut *self.registers.rows;
        let Some((shortcut, row)) = route.shortcut else {
            return false;
        };
        let Some(lowest) = route.follow_again(rows, mask, self.warp) else {
            return false;
        };
        let (row, first, spread) = (&mut rows[row as usize], lowest as usize / 4, &route.spread);
        match shortcut {
            Shortcut::LoadShared => {
                if lowest + spread.reach > self.observer.trusted_bytes(self.watched) {
                    return false;
                }
                self.observer.repeat_shared(once((site, spread)));
                transfer::load_words(row, &self.shared[first..], spread, true);
            }
            Shortcut::LoadBuffer => transfer::load_words(row, &route.words[first..], spread, true),
            Shortcut::StoreShared => {
                self.observer.repeat_shared(once((site, spread)));
                *self.changes += u64::from(transfer::store_words(
                    row,
                    (&mut self.shared, first),
                    spread,
                    true,
                ));
            }
        }
        true
    }
}
