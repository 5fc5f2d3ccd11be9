//! Decides whether two accesses that nothing orders are a fault, and puts that into words.

use diagnostic::{Kind, Severity};
use ptx::Ordering;

use super::shadow::Stamp;
use crate::Finding;
use crate::exec::Launch;
use crate::kernel::{Kernel, MemoryOp};
use crate::observe::Access;

/// How bad it is for two accesses, of which one writes, to meet in no particular order.
pub(super) fn severity(kernel: &Kernel, pair: [&MemoryOp; 2], same_warp: bool) -> Option<Severity> {
    let [a, b] = pair;
    let is_volatile = pair.map(|op| op.ordering == Ordering::Volatile);
    // `volatile` is also used in the hope that a barrier can be left out. Where no thread waits
    // for a flag or fences one, that is what it must be.
    let is_hope = is_volatile == [true; 2] && !kernel.signals;
    if a.is_strong() && b.is_strong() && !is_hope
        || a.is_peek && b.checks_again()
        || b.is_peek && a.checks_again()
    {
        None
    } else if same_warp && is_volatile.contains(&true) {
        Some(Severity::Warning)
    } else {
        Some(Severity::Error)
    }
}

/// The finding for a race between `earlier` and `later`, which is a lane of `access` in `block`.
pub(super) fn describe(
    launch: &Launch,
    access: &Access,
    block: u32,
    [earlier, later]: [Stamp; 2],
    severity: Severity,
) -> Finding {
    let (first, second) = (launch.kernel.access(earlier.site()), access.op);
    let (who, missing) = if earlier.owner != later.owner {
        (
            "another block",
            "with nothing to order the two: `__syncthreads` holds only within a block",
        )
    } else if earlier.shares_warp_with(later) {
        (
            "another lane of the warp",
            "with no `__syncthreads` or `__syncwarp` in between",
        )
    } else {
        ("another warp", "with no barrier in between")
    };
    let missing = if earlier.owner != later.owner && launch.kernel.signals {
        "and no flag that was set after a `__threadfence` orders the two"
    } else {
        missing
    };
    let element = access.element(later.lane());
    let message = match (severity, first.writes(), second.writes()) {
        (Severity::Warning, ..) => {
            format!(
                "`{element}` relies on the lanes of a warp moving in step, which `volatile` does not make them do"
            )
        }
        (_, true, true) => format!("`{element}` is written while {who} may also be writing it"),
        (_, false, _) => format!("`{element}` is overwritten while {who} may still read it"),
        (_, _, false) => format!("`{element}` is read while {who} may still be writing it"),
    };
    let label = |op: &MemoryOp, stamp: Stamp| {
        format!(
            "{} by {}",
            op.noun(),
            launch.shape.describe(stamp.thread(block))
        )
    };
    Finding::new(
        Kind::Race,
        message,
        launch.kernel.place(second.place),
        label(second, later),
    )
    .with(
        launch.kernel.place(first.place),
        format!("{}, {missing}", label(first, earlier)),
    )
}
