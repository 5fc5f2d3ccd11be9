//! The faults that the executor itself runs into: bad addresses, traps and a spent budget.

use diagnostic::{Kind, Severity};

use super::area::Area;
use super::executor::Running;
use super::{Launch, Stop};
use crate::Finding;
use crate::finding::Likeness;
use crate::kernel::{MemoryOp, PlaceId, Purpose, Subscript};
use crate::memory::address;
use crate::observe::{Access, Home, Observer};
use crate::registers::Mask;

/// A card maps memory in pages of this size, so an access further than that from its array is wild.
const PAGE_BYTES: i64 = 2 << 20;

impl<O: Observer> Running<'_, '_, O> {
    /// Reports one lane's bad access. A store is dropped, and a load yields zero.
    #[cold]
    pub(super) fn refuse_access(
        &mut self,
        op: &MemoryOp,
        lane: usize,
        address: u64,
        area: Option<Area>,
    ) {
        if self.offer_to_observer(op, lane, address) {
            return;
        }
        op.results
            .iter()
            .for_each(|&row| self.warp.set_value(&[row], lane, 0));
        // A pointer that such a load gave is null by our doing, and the cause has been reported.
        if self.warp.misled >> lane & 1 != 0 && area.is_none() && is_near_null(address) {
            return;
        }
        self.warp.misled |= Mask::from(!op.results.is_empty()) << lane;
        let is_inside = area.is_some_and(|area| area.holds(address, op.size) && area.takes(op));
        let kind = if is_inside {
            Kind::Misaligned
        } else {
            Kind::OutOfBounds
        };
        let (launch, thread) = (self.launch, self.warp.id.thread(lane));
        let is_wild = match area {
            Some(area) => {
                let offset = address.wrapping_sub(area.base) as i64;
                !(-PAGE_BYTES..i64::from(area.size) + PAGE_BYTES).contains(&offset)
            }
            None => launch.memory.freed(address).is_none(),
        };
        self.executor.log.wild_accesses += u64::from(is_wild);
        let likeness = Likeness::new(kind, [op.place; 2], area.map_or(0, |area| area.base));
        self.executor
            .log
            .findings
            .add(likeness, thread.block.into(), 1, || {
                let message = match (area, launch.memory.freed(address)) {
                    (Some(area), _) => explain(op, address, &area),
                    (None, Some(name)) => format!("{} of `{name}` after it was freed", op.noun()),
                    (None, None) => format!(
                        "{} {}",
                        op.noun(),
                        explain_wild(address, launch.memory.is_host())
                    ),
                };
                let label = format!("{} by {}", op.noun(), launch.shape.describe(thread));
                Finding::new(kind, message, launch.kernel.place(op.place), label).by(thread)
            });
    }

    #[inline(always)]
    pub(super) fn check_budget(&mut self, place: PlaceId, mask: Mask) -> Result<(), Stop> {
        if self.executor.log.instructions <= self.executor.budget {
            return Ok(());
        }
        Err(self.run_out_of_budget(place, mask))
    }

    #[cold]
    fn run_out_of_budget(&mut self, place: PlaceId, mask: Mask) -> Stop {
        let message = format!(
            "`{}` was still running when the budget of instructions ran out",
            self.launch.kernel.name
        );
        self.stop(Kind::Timeout, place, mask, &message, "was here")
    }

    /// Where all threads do the same, the first block shows whether the budget will do for the grid.
    pub(super) fn check_repeated_work(&mut self, place: PlaceId, mask: Mask) -> Result<(), Stop> {
        let Launch { kernel, shape, .. } = self.launch;
        let threads = shape.blocks() * shape.block_threads();
        let spent = self.executor.log.instructions - self.block.clock_start;
        if !kernel.ignores_index
            || threads == 1
            || spent.saturating_mul(shape.blocks()) <= self.executor.budget
        {
            return Ok(());
        }
        let message = format!(
            "every thread does the whole job: nothing that `{}` does depends on `threadIdx` or `blockIdx`, \
             so all {threads} threads run the same loop; give each its own elements",
            kernel.name
        );
        Err(self.stop(Kind::Timeout, place, mask, &message, "was here"))
    }

    /// Warns of a lane whose index leaves its row or member, though not the variable.
    #[cold]
    pub(super) fn report_overrun(&mut self, access: &Access, subscript: Subscript, lane: usize) {
        let (launch, op, thread) = (self.launch, access.op, self.warp.id.thread(lane));
        let within = i64::from(subscript.offset(self.warp.row(subscript.scaled)[lane]) as i32);
        let likeness = Likeness::new(Kind::OutOfBounds, [op.place; 2], access.home.start().into());
        let describe = || {
            let start = i64::from(access.offsets[lane] - access.home.start()) - within;
            let array = access.home.name().inner_array(start, subscript.stride);
            let message = format!(
                "{} of `{array}[{}]`, outside `{array}`, which has {} elements; it lands on `{}`",
                op.noun(),
                within.div_euclid(subscript.stride.into()),
                subscript.bytes / subscript.stride,
                access.element(lane)
            );
            let label = format!("{} by {}", op.noun(), launch.shape.describe(thread));
            Finding::new(
                Kind::OutOfBounds,
                message,
                launch.kernel.place(op.place),
                label,
            )
            .by(thread)
        };
        self.executor.log.findings.add(
            likeness.with_severity(Severity::Warning),
            thread.block.into(),
            1,
            describe,
        );
    }

    pub(super) fn trap(&mut self, place: PlaceId, mask: Mask, message: &str) -> Stop {
        self.stop(Kind::Assert, place, mask, message, "stopped here")
    }

    /// Ends the launch on account of the lanes in `mask`, the first of which did as `verb` says.
    #[cold]
    pub(super) fn stop(
        &mut self,
        kind: Kind,
        place: PlaceId,
        mask: Mask,
        message: &str,
        verb: &str,
    ) -> Stop {
        let thread = self.warp.id.thread(mask.trailing_zeros() as usize);
        let label = format!("{} {verb}", self.launch.shape.describe(thread));
        let finding = Finding::new(
            kind,
            message.to_owned(),
            self.launch.kernel.place(place),
            label,
        );
        self.executor
            .log
            .stop(finding.by(thread), place, thread.block)
    }
}

fn explain(op: &MemoryOp, address: u64, area: &Area) -> String {
    let (name, noun, size) = (area.home.name(), op.noun(), op.size);
    let offset = address.wrapping_sub(area.base) as i64;
    let (text, element, extent) = (
        &name.text,
        name.element(offset, size),
        name.extent(area.size, size),
    );
    let is_dynamic = matches!(area.home, Home::Shared(array) if array.size.is_none());
    if !area.takes(op) {
        let memory = if op.atomic().is_some() {
            "neither global nor shared memory"
        } else {
            "read-only memory"
        };
        format!("{noun} of `{element}`, which is in {memory}")
    } else if area.holds(address, size) && op.purpose == Purpose::Tile {
        format!(
            "a line of a tile starts at byte {offset} of `{text}`: the tile's start and its leading dimension must both be multiples of {size} bytes"
        )
    } else if area.holds(address, size) {
        format!(
            "a {size}-byte {noun} starts at byte {offset} of `{text}`, which is not a multiple of {size}"
        )
    } else if offset < 0 {
        format!("{noun} of `{element}`, before the start of `{text}`")
    } else if let Some(meant) = wrapped_index(offset, name.element_size(size)) {
        format!("{noun} of `{element}`: the index is unsigned, and {meant} has wrapped round")
    } else if is_dynamic {
        format!(
            "{noun} of `{element}`, past the {} bytes of dynamic shared memory that the launch asked for",
            area.size
        )
    } else if offset < area.size.into() {
        format!(
            "a {size}-byte {noun} from `{element}` runs past the end of `{text}`, which has {extent}"
        )
    } else {
        format!("{noun} of `{element}`, past the end of `{text}`, which has {extent}")
    }
}

/// The small negative index that leads to `offset` when it is computed as an `unsigned`.
fn wrapped_index(offset: i64, element_size: u32) -> Option<i32> {
    let index = u32::try_from(offset / i64::from(element_size)).ok()? as i32;
    (i16::MIN.into()..0).contains(&index).then_some(index)
}

fn is_near_null(address: u64) -> bool {
    address < 1 << 32
}

fn explain_wild(address: u64, is_host: bool) -> String {
    match address::region(address) {
        address::FIRST_BUFFER..address::FIRST_HOST if is_host => {
            "through a device pointer, which host code cannot follow: use `cudaMemcpy`".to_owned()
        }
        region
            if !is_host
                && (region >= address::FIRST_HOST || address::NATIVE_HOST.contains(&address)) =>
        {
            "through a host pointer, which a kernel cannot follow: use `cudaMalloc`".to_owned()
        }
        _ if is_near_null(address) => {
            format!("through a null or unset pointer (address {address:#x})")
        }
        address::SHARED => "far outside every shared array".to_owned(),
        _ => format!("at {address:#x}, which is in no buffer"),
    }
}
