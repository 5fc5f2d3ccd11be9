//! Runs a load, a store or an atomic: finds what the addresses point into, and checks their bounds.

use super::area::Area;
use super::executor::Running;
use super::route::{Route, Shortcut, may_overrun};
use super::transfer;
use crate::kernel::{AccessKind, MemoryOp, Site};
use crate::observe::{Access, Home, Observer};
use crate::registers::{LANES, Mask, lanes};

impl<'a, O: Observer> Running<'_, 'a, O> {
    #[inline(always)]
    pub(super) fn access(&mut self, site: Site, mask: Mask) {
        let (kernel, executor) = (self.launch.kernel, &self.executor);
        let op = kernel.access(site);
        match op.local_word {
            Some(word)
                if !executor
                    .observer
                    .follows_private_memory(&self.block.watched) =>
            {
                let warp = &mut *self.warp;
                kernel.cpu.vectorize(
                    #[inline(always)]
                    move || transfer::local_words(warp, op, word, mask),
                );
            }
            _ => kernel.cpu.vectorize(
                #[inline(always)]
                move || {
                    let mut remaining = mask;
                    while remaining != 0 {
                        remaining &= !self.serve(site, op, remaining);
                    }
                },
            ),
        }
    }

    /// Serves the lanes that point into the same area as the first, and returns them: nearly always all.
    #[inline(always)]
    fn serve(&mut self, site: Site, op: &'a MemoryOp, mask: Mask) -> Mask {
        let lowest = if let Some(Some(route)) = self.executor.routes.get(site as usize)
            && let Some(lowest) = route.follow(&self.warp.registers.rows, mask)
        {
            lowest
        } else if let Some(lowest) = self.find_route(site, op, mask) {
            lowest
        } else {
            return 1 << mask.trailing_zeros();
        };
        if may_overrun(&op.spelling.subscripts, &self.warp.registers.rows) {
            self.report_overruns(site, op, lowest);
        }
        self.transfer(site, op, lowest)
    }

    /// Gives the site the route of this request, and returns its lowest offset, unless its first lane is refused.
    #[inline(never)]
    fn find_route(&mut self, site: Site, op: &'a MemoryOp, mask: Mask) -> Option<u32> {
        let lane = mask.trailing_zeros() as usize % LANES;
        let address = op.address_in(&self.warp.registers, lane);
        let area = Area::of(self.launch, self.warp.local.len(), address);
        let Some(area) = area.filter(|it| it.serves(address, op)) else {
            self.refuse_access(op, lane, address, area);
            return None;
        };
        let (executor, rows) = (&mut *self.executor, &self.warp.registers.rows);
        let (mut route, lowest) = self.launch.kernel.cpu.vectorize(
            #[inline(always)]
            || Route::find(rows, op, mask, &area),
        );
        route.shortcut =
            Shortcut::of(op, area.home).filter(|_| executor.observer.needs_only_one(op, area.home));
        if executor.routes.len() <= site as usize {
            executor.routes.resize(site as usize + 1, None);
        }
        executor.routes[site as usize] = Some(route);
        Some(lowest)
    }

    #[cold]
    fn report_overruns(&mut self, site: Site, op: &MemoryOp, lowest: u32) {
        let Some(route) = self.executor.routes[site as usize].clone() else {
            return;
        };
        let offsets = route.spread.offsets(lowest);
        let access = Access::new((site, op), route.home, &route.spread, (lowest, &offsets));
        for &subscript in &op.spelling.subscripts {
            let row = *self.warp.row(subscript.scaled);
            for lane in lanes(route.spread.mask) {
                if subscript.offset(row[lane]) >= subscript.bytes {
                    self.report_overrun(&access, subscript, lane);
                }
            }
        }
    }

    /// Moves the data along the site's route, tells the observer, and returns the route's lanes.
    #[inline(always)]
    fn transfer(&mut self, site: Site, op: &MemoryOp, lowest: u32) -> Mask {
        let (executor, warp) = (&mut *self.executor, &mut *self.warp);
        let Some(route) = executor.routes[site as usize].as_ref() else {
            unreachable!("a request is carried out only once its site has a route");
        };
        let (offsets, mask, log) = (
            route.spread.offsets(lowest),
            route.spread.mask,
            &mut executor.log,
        );
        let mut access = Access::new((site, op), route.home, &route.spread, (lowest, &offsets));
        match (route.home, op.kind) {
            (Home::Local(_), _) => transfer::local(warp, &access),
            (Home::Shared(_), _) => {
                transfer::shared(warp, &mut self.block.shared, &mut access);
                log.changes += u64::from(access.changed != 0);
            }
            (Home::ReadOnly(_), _) | (Home::Global(..), AccessKind::Load) => {
                log.polls += u64::from(op.polls() && matches!(route.home, Home::Global(..)));
                transfer::load(warp, route.words, &access);
            }
            (Home::Global(_, buffer), _) => {
                if executor.is_undoable {
                    access.each_near_range(|bytes| buffer.save(bytes, &self.launch.memory.spares));
                }
                access.is_deferred = op.is_blind()
                    && executor
                        .deferred
                        .as_mut()
                        .is_some_and(|it| it.take(warp, &access));
                if !access.is_deferred {
                    access.changed = transfer::write(warp, &mut { route.words }, &access);
                }
                log.polls += u64::from(op.polls());
                // A block's own course must not depend on whether its atomics were deferred.
                log.changes += u64::from(access.changed != 0 && !op.is_blind());
                log.global_changes += u64::from(access.changed != 0);
            }
        }
        let watched = &mut self.block.watched;
        if matches!(route.home, Home::Global(..) | Home::Shared(_))
            || executor.observer.follows_private_memory(watched)
        {
            executor
                .observer
                .access(watched, &warp.lanes(mask), &access);
        }
        // Whether a local address is good depends on how deep the warp's own calls have gone.
        if matches!(route.home, Home::Local(_)) && !self.launch.kernel.subroutines.is_empty() {
            executor.routes[site as usize] = None;
        }
        mask
    }
}
