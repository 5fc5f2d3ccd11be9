//! Puts a race into words, with the way to mend it.

use diagnostic::Kind;
use ptx::Scope;

use super::idiom::{Idiom, Pair};
use super::shadow::Stamp;
use crate::Finding;
use crate::exec::Launch;
use crate::kernel::MemoryOp;
use crate::observe::Access;

const FENCES: &str = "atomics and `volatile` are not fences: call `__threadfence()` just before setting the flag or \
    freeing the lock, and just after seeing or taking it; `__threadfence_block()` reaches only its own block";

/// A race between `stamps`, of which the later is a lane of `access` in `block`.
pub(super) struct Race<'a> {
    pub(super) access: &'a Access<'a>,
    pub(super) block: u32,
    pub(super) stamps: [Stamp; 2],
    pub(super) pair: Pair<'a>,
    pub(super) idiom: Option<Idiom>,
    /// Whether a flag or a lock would order the two, given the fences.
    pub(super) is_handed_over: bool,
}

impl Race<'_> {
    pub(super) fn describe(&self, launch: &Launch) -> Finding {
        let ([first, second], [earlier, later]) = (self.pair.ops, self.stamps);
        let label = |op: &MemoryOp, stamp: Stamp| {
            format!(
                "{} by {}",
                op.noun(),
                launch.shape.describe(stamp.thread(self.block))
            )
        };
        let missing = match (self.pair.same_block, self.pair.same_warp) {
            _ if self.is_handed_over => "and the flag or lock in between lacks a fence",
            (false, _) if launch.kernel.signals => {
                "and no flag that was set after a `__threadfence` orders the two"
            }
            (false, _) => {
                "with nothing to order the two: `__syncthreads` holds only within a block"
            }
            (true, false) => "with no barrier in between",
            (true, true) => "with no `__syncthreads` or `__syncwarp` in between",
        };
        let finding = Finding::new(
            Kind::Race,
            self.message(),
            launch.kernel.place(second.place),
            label(second, later),
        )
        .with(
            launch.kernel.place(first.place),
            format!("{}, {missing}", label(first, earlier)),
        )
        .by(later.thread(self.block))
        .by(earlier.thread(self.block));
        Finding {
            help: self.help().map(str::to_owned),
            ..finding
        }
    }

    fn message(&self) -> String {
        let element = self.access.element(self.stamps[1].lane());
        let who = match (self.pair.same_block, self.pair.same_warp) {
            (false, _) => "another block",
            (true, false) => "another warp",
            (true, true) => "another lane of the warp",
        };
        match (self.idiom, self.pair.ops.map(MemoryOp::writes)) {
            (Some(Idiom::Lockstep), _) => {
                format!(
                    "`{element}` relies on the lanes of a warp moving in step, which `volatile` does not make them do"
                )
            }
            (_, [true, true]) => {
                format!("`{element}` is written while {who} may also be writing it")
            }
            (_, [false, _]) => format!("`{element}` is overwritten while {who} may still read it"),
            (_, [_, false]) => format!("`{element}` is read while {who} may still be writing it"),
        }
    }

    fn help(&self) -> Option<&'static str> {
        let [first, second] = self.pair.ops;
        let is_too_narrow =
            |op: &MemoryOp| op.is_strong() && op.scope == Scope::Block && !self.pair.same_block;
        Some(match self.idiom {
            Some(Idiom::Lockstep) => {
                "put `__syncwarp()` between each read and the next write, or use `__shfl_down_sync`"
            }
            Some(Idiom::Shuffle) => {
                "shuffles and votes do not order memory: of the `_sync` intrinsics, only `__syncwarp()` does"
            }
            Some(Idiom::VolatileStore) => {
                "a `volatile` store is no atomic: use `atomicExch`, or order it with a barrier"
            }
            Some(Idiom::Peek) => {
                "this does no harm, as the read only saves an atomic; a `volatile` read would be no race"
            }
            Some(Idiom::OneValue) => {
                "every writer stores one value, so this does no harm unless it matters who was first; `atomicCAS` would tell"
            }
            Some(Idiom::Unused) => {
                "this does no harm, as the value is never used; move the read under the `if` that guards its use"
            }
            _ if is_too_narrow(first) || is_too_narrow(second) => {
                "an atomic of block scope, such as `atomicAdd_block`, is atomic only within its block: drop the `_block`"
            }
            _ if self.is_handed_over => FENCES,
            _ if first.place == second.place && first.usage.is_update && second.usage.is_update => {
                "many threads update this one element, which no barrier can mend: use `atomicAdd` or another atomic, or combine their values in a tree"
            }
            _ => return None,
        })
    }
}
