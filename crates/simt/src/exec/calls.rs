//! Calls of subroutines, which are the functions that could not be inlined.
//!
//! A subroutine has one set of registers. A call pushes them on the lane's stack and the return pops
//! them, so lanes at different depths of a recursion can still run together.

use diagnostic::Kind;

use super::Stop;
use super::executor::Running;
use super::warp::Warp;
use crate::kernel::{Kernel, Segment};
use crate::limits::{MAX_CALL_DEPTH, MAX_LOCAL_BYTES};
use crate::memory::address::{self, DEPTH_STRIDE};
use crate::observe::Observer;
use crate::registers::{Mask, Slot, lanes};

impl<O: Observer> Running<'_, '_, O> {
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        pointer: Slot,
        segment: &Segment,
        mask: Mask,
    ) -> Result<(), Stop> {
        self.check_budget(segment.place, mask)?;
        let kernel = self.launch.kernel;
        for lane in lanes(mask) {
            let function = address::function(self.warp.value(&[pointer, pointer + 1], lane));
            let Some(callee) = kernel
                .subroutines
                .iter()
                .find(|known| Some(known.function) == function)
            else {
                let message = "a call through a pointer that points to no device function";
                return Err(self.stop(
                    Kind::OutOfBounds,
                    segment.place,
                    1 << lane,
                    message,
                    "calls it",
                ));
            };
            let depth = change_depth(self.warp, kernel, lane, 1);
            let local_bytes = (depth + 1) * u64::from(kernel.local_bytes);
            if depth > MAX_CALL_DEPTH.into() || local_bytes > MAX_LOCAL_BYTES.into() {
                let message = format!("the stack overflows, {depth} calls deep");
                return Err(self.stop(
                    Kind::OutOfBounds,
                    segment.place,
                    1 << lane,
                    &message,
                    "calls again",
                ));
            }
            let Warp {
                registers,
                stacks,
                local,
                ..
            } = &mut *self.warp;
            local.resize(local.len().max(local_bytes as usize / 4));
            let rows = callee
                .rows
                .iter()
                .map(|&row| registers.rows[row as usize][lane]);
            let predicates = callee
                .predicates
                .clone()
                .map(|slot| registers.predicates[slot as usize]);
            stacks[lane].extend(rows.chain(predicates).chain([segment.successors[0]]));
            self.warp.schedule(callee.entry, 1 << lane);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn return_from(&mut self, subroutine: usize, mask: Mask) {
        let kernel = self.launch.kernel;
        let callee = &kernel.subroutines[subroutine];
        for lane in lanes(mask) {
            change_depth(self.warp, kernel, lane, -1);
            let pop = |warp: &mut Warp| warp.stacks[lane].pop().expect("the call pushed this");
            let caller = pop(self.warp);
            for slot in callee.predicates.clone().rev() {
                let saved = pop(self.warp);
                self.warp.set_predicate(slot, 1 << lane, saved);
            }
            for &row in callee.rows.iter().rev() {
                self.warp.registers.rows[row as usize][lane] = pop(self.warp);
            }
            self.warp.schedule(caller, 1 << lane);
        }
        self.executor
            .observer
            .restore(&mut self.block.watched, self.warp.lanes(mask), callee);
    }
}

/// Returns the lane's new depth.
fn change_depth(warp: &mut Warp, kernel: &Kernel, lane: usize, change: i64) -> u64 {
    let rows = [kernel.registers.depth, kernel.registers.depth + 1];
    let depth = (warp.value(&rows, lane) / DEPTH_STRIDE).wrapping_add_signed(change);
    warp.set_value(&rows, lane, depth * DEPTH_STRIDE);
    depth
}
