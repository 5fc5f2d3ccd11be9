//! Follows junk, the values read from memory that nothing wrote, through registers and memory.
//!
//! Reading junk is harmless in itself, as a scan's padding shows. It is an error once it is used in
//! an address or a branch, or is left in an output.

mod origins;
mod taint;
mod tasks;

use std::collections::HashMap;

use diagnostic::Severity;
use ptx::VoteMode;

use super::{Access, Home, Lanes, Meeting, Observer};
use crate::exec::Launch;
use crate::kernel::{
    AccessKind, CollectiveKind, End, Op, OpKind, PlaceId, SegmentId, Subroutine, Value,
};
use crate::memory::words::{self, Origin, State, StateCell};
use crate::registers::{ALL_LANES, LANES, Mask, Slot, lanes};
use crate::shape::WarpId;
use origins::{Example, Use};
use taint::{Taint, Taints};

pub(crate) use origins::{JunkLog, OriginNumbers};

pub(crate) struct JunkTracker<'a> {
    launch: &'a Launch<'a>,
    numbers: &'a OriginNumbers,
    /// The origins met so far, by place and by the address of the variable's name.
    known: HashMap<(PlaceId, usize), Origin>,
    /// Whether the kernel has a local array, which starts as junk.
    has_local_arrays: bool,
    pub(crate) log: JunkLog,
}

#[derive(Default)]
pub(crate) struct BlockJunk {
    /// Each warp's taints: none until the block has read junk, as most never do.
    warps: Vec<Taints>,
    shared: Vec<StateCell>,
    /// Each thread's local memory in turn, for the outermost depth of recursion.
    local: Vec<StateCell>,
}

impl<'a> JunkTracker<'a> {
    pub(crate) fn new(launch: &'a Launch<'a>, numbers: &'a OriginNumbers) -> Self {
        let mut locals = launch.kernel.locals.iter();
        Self {
            launch,
            numbers,
            known: HashMap::new(),
            has_local_arrays: locals.any(|local| local.name.is_array == Some(true)),
            log: JunkLog::default(),
        }
    }

    fn taints<'b>(&self, warps: &'b mut Vec<Taints>, warp: WarpId) -> &'b mut Taints {
        if warps.is_empty() {
            warps.resize(self.launch.warps(), Taints::new(self.launch.kernel));
        }
        &mut warps[warp.index]
    }

    /// The origin of junk first met at `place`, in a variable or else by a shuffle.
    /// `message` tells of the case of `warp`'s `lane`.
    fn origin(
        &mut self,
        place: PlaceId,
        variable: Option<&str>,
        (warp, lane): (WarpId, usize),
        message: impl FnOnce() -> String,
    ) -> Origin {
        // What a shuffle gets from an absent lane is undefined, though it often passes for zero.
        let severity = if variable.is_some() {
            Severity::Error
        } else {
            Severity::Warning
        };
        let variable = variable.unwrap_or_default();
        let full_place = self.launch.kernel.place(place);
        let known = self.known.entry((place, variable.as_ptr().addr()));
        *known.or_insert_with(|| {
            let origin = self.numbers.of(full_place, variable);
            self.log.examples.entry(origin).or_insert_with(|| Example {
                rank: warp.block.into(),
                place: full_place.clone(),
                severity,
                message: message(),
                label: format!("read by {}", self.launch.shape.describe(warp.thread(lane))),
            });
            origin
        })
    }

    fn check_use(&mut self, taint: Taint, lanes: Lanes, place: PlaceId, usage: Use) {
        let spoiled = taint.lanes & lanes.mask;
        if spoiled != 0 {
            let key = (
                taint.origin,
                Some(self.launch.kernel.place(place).clone()),
                usage,
            );
            let thread = lanes.warp.thread(spoiled.trailing_zeros() as usize);
            let describe = || self.launch.shape.describe(thread);
            self.log.note(
                key,
                thread.block.into(),
                spoiled.count_ones().into(),
                describe,
            );
        }
    }

    /// The junk in one part of what the lanes read. `offset` gives a lane's offset in `cells`.
    fn junk_read(
        &mut self,
        cells: &[StateCell],
        offset: impl Fn(usize) -> u32,
        at: Lanes,
        access: &Access,
    ) -> Taint {
        let name = access.home.name();
        // Of local memory only arrays count: the rest is mostly the compiler's own, and half-filled.
        let starts_as_junk = !matches!(access.home, Home::Local(_)) || name.is_array == Some(true);
        let mut taint = Taint::default();
        for lane in lanes(at.mask) {
            let state = State::of(&cells[offset(lane) as usize / 4]);
            if !state.is_junk(offset(lane), access.op.part_size)
                || state.origin().is_none() && !starts_as_junk
            {
                continue;
            }
            if taint.lanes == 0 {
                let message = || {
                    format!(
                        "`{}` is read before anything is written to it",
                        access.element(lane)
                    )
                };
                taint.origin = state.origin().unwrap_or_else(|| {
                    self.origin(access.op.place, Some(&name.text), (at.warp, lane), message)
                });
            }
            taint.lanes |= 1 << lane;
        }
        taint
    }

    /// Moves junk between the registers and `cells`, in which each lane's memory starts at `start`.
    fn transfer(
        &mut self,
        warps: &mut Vec<Taints>,
        cells: &[StateCell],
        start: impl Fn(usize) -> u32,
        at: Lanes,
        access: &Access,
    ) {
        let op = access.op;
        for part in 0..op.size / op.part_size {
            let offset = |lane| start(lane) + access.offsets[lane] + part * op.part_size;
            let read = match op.kind {
                AccessKind::Store => Taint::default(),
                _ => self.junk_read(cells, offset, at, access),
            };
            if op.writes() {
                let operand = Value::narrow(op.values[part as usize]);
                let mut written = warps
                    .get(at.warp.index)
                    .map_or_else(Taint::default, |taints| taints.of(operand));
                if op.atomic() != Some(ptx::AtomicOp::Exch) {
                    written = written.within(at.mask).or(read);
                }
                mark_written(cells, offset, op.part_size, at.mask, written);
            }
            if let Some(&row) = op.results.get(part as usize).filter(|_| read.lanes != 0) {
                self.taints(warps, at.warp)
                    .set(Value::narrow(row), at.mask, read);
            }
        }
    }

    /// The taint of what a shuffle delivers, given that of what each lane offers.
    fn shuffled(&mut self, meeting: &Meeting, offered: Taint) -> Taint {
        let from = |mask: Mask| {
            lanes(meeting.mask)
                .filter(|&lane| mask >> meeting.sources[lane] & 1 != 0)
                .fold(0, |found, lane| found | 1 << lane)
        };
        let delivered = Taint {
            lanes: from(offered.lanes),
            ..offered
        };
        let lanes: Mask = from(!meeting.mask);
        if lanes == 0 {
            return delivered;
        }
        let (place, lane) = (
            self.launch.kernel.segment(meeting.parts[0].segment).place,
            lanes.trailing_zeros() as usize,
        );
        let message = || {
            format!(
                "a shuffle reads lane {}, which takes no part in it",
                meeting.sources[lane]
            )
        };
        delivered.or(Taint {
            lanes,
            origin: self.origin(place, None, (meeting.warp, lane), message),
        })
    }
}

fn mark_written(
    cells: &[StateCell],
    offset: impl Fn(usize) -> u32,
    size: u32,
    mask: Mask,
    taint: Taint,
) {
    for lane in lanes(mask) {
        let (offset, cell) = (offset(lane), &cells[offset(lane) as usize / 4]);
        match taint.lanes >> lane & 1 {
            0 => State::of(cell).with_value(offset, size).put(cell),
            _ => State::of(cell)
                .with_junk(offset, size, Some(taint.origin))
                .put(cell),
        }
    }
}

/// Deals with the usual case, in which there is no junk anywhere near, and tells whether it was that.
fn transfer_clean(cells: &[StateCell], is_clean: bool, mask: Mask, access: &Access) -> bool {
    let words = |bytes: std::ops::Range<u32>| {
        &cells[bytes.start as usize / 4..bytes.end.div_ceil(4) as usize]
    };
    let all_defined = |cells: &[StateCell]| {
        cells
            .iter()
            .fold(true, |all, cell| all & (State::of(cell) == State::DEFINED))
    };
    let define = |cells: &[StateCell]| cells.iter().for_each(|cell| State::DEFINED.put(cell));
    match (access.op.kind, access.span(mask)) {
        (AccessKind::Load, Some(span)) => all_defined(words(span)),
        (AccessKind::Load, None) => lanes(mask).all(|lane| all_defined(words(access.bytes(lane)))),
        (AccessKind::Store, span) if is_clean && access.op.size >= 4 => {
            match span {
                Some(span) => define(words(span)),
                None => lanes(mask).for_each(|lane| define(words(access.bytes(lane)))),
            }
            true
        }
        _ => false,
    }
}

impl Observer for JunkTracker<'_> {
    type Block = BlockJunk;

    fn begin_block(&mut self, block: &mut BlockJunk, _: u32) {
        block.warps.clear();
        block.local.clear();
        block.shared = words::zeroed(self.launch.shared_bytes().into());
        // Cooperative groups clear only the bits of their scratch that they use.
        let reserved = self.launch.kernel.reserved_shared_bytes as usize / 4;
        block.shared[..reserved]
            .iter()
            .for_each(|cell| State::DEFINED.put(cell));
    }

    fn follows_values(&self, block: &BlockJunk) -> bool {
        !block.warps.is_empty()
    }

    fn follows_private_memory(&self, block: &BlockJunk) -> bool {
        self.has_local_arrays || self.follows_values(block)
    }

    fn before_op(&mut self, block: &mut BlockJunk, at: Lanes, op: &Op) {
        let Some(taints) = block.warps.get_mut(at.warp.index) else {
            return;
        };
        self.check_use(
            taints.of(Value::predicate(op.guard.predicate)),
            at,
            op.place,
            Use::Branch,
        );
        let at = Lanes {
            mask: at.mask & op.guard.lanes(at.registers),
            ..at
        };
        match &op.kind {
            OpKind::Compute(compute) => taints.compute(compute, at.registers, at.mask),
            OpKind::Access(site) => {
                let access = self.launch.kernel.access(*site);
                let [low, high] = access.address.map(|row| taints.of(Value::narrow(row)));
                self.check_use(low.or(high), at, op.place, Use::Address);
                access
                    .results
                    .iter()
                    .for_each(|&row| taints.set(Value::narrow(row), at.mask, Taint::default()));
            }
            OpKind::ActiveMask(row) => taints.set(Value::narrow(*row), at.mask, Taint::default()),
            OpKind::Clock(rows) => taints.set(Value::wide(*rows), at.mask, Taint::default()),
            OpKind::Task(task) => {
                let addresses = taints.task(task, at.mask);
                self.check_use(addresses, at, op.place, Use::Address);
            }
            OpKind::Fence(_) => {}
        }
    }

    fn access(&mut self, block: &mut BlockJunk, at: Lanes, access: &Access) {
        let is_clean = block.warps.is_empty();
        let cells = match access.home {
            Home::Global(_, buffer) => &buffer.states,
            Home::Shared(_) => &block.shared,
            Home::Local(_) if self.follows_private_memory(block) => {
                let bytes = self.launch.kernel.local_bytes;
                if block.local.is_empty() {
                    block.local =
                        words::zeroed(u64::from(bytes) * (self.launch.warps() * LANES) as u64);
                }
                let outermost = lanes(at.mask).all(|lane| access.offsets[lane] < bytes);
                if outermost {
                    self.transfer(
                        &mut block.warps,
                        &block.local,
                        |lane| at.warp.thread(lane).index * bytes,
                        at,
                        access,
                    );
                }
                return;
            }
            Home::Local(_) | Home::ReadOnly(_) => return,
        };
        if !transfer_clean(cells, is_clean, at.mask, access) {
            self.transfer(&mut block.warps, cells, |_| 0, at, access);
        }
    }

    fn branch(&mut self, block: &mut BlockJunk, at: Lanes, segment: SegmentId, _: bool) {
        let Some(taints) = block.warps.get(at.warp.index) else {
            return;
        };
        let segment = self.launch.kernel.segment(segment);
        let decider = match segment.end {
            End::Branch(guard) => Value::predicate(guard.predicate),
            End::Switch(row) => Value::narrow(row),
            _ => return,
        };
        self.check_use(taints.of(decider), at, segment.place, Use::Branch);
    }

    fn meet(&mut self, block: &mut BlockJunk, meeting: &Meeting) {
        if block.warps.is_empty() && meeting.mask == ALL_LANES {
            return;
        }
        let offered = meeting
            .parts
            .iter()
            .fold(Taint::default(), |offered, part| {
                let vote = Value::predicate(part.collective.vote.predicate);
                let value = part
                    .collective
                    .sources
                    .first()
                    .map_or(vote, |&row| Value::narrow(row));
                let taints = block.warps.get(meeting.warp.index);
                taints.map_or(offered, |taints| {
                    offered.or(taints.of(value).within(part.mask))
                })
            });
        let received = match meeting.parts[0].collective.kind {
            CollectiveKind::Shuffle(_) => self.shuffled(meeting, offered),
            // A lane usually looks at only some bits of a mask, so only its own junk is held against it.
            CollectiveKind::Vote(VoteMode::Ballot) | CollectiveKind::MatchAny => offered,
            _ if offered.lanes != 0 => Taint {
                lanes: ALL_LANES,
                ..offered
            },
            _ => offered,
        };
        if received.lanes == 0 && block.warps.is_empty() {
            return;
        }
        let taints = self.taints(&mut block.warps, meeting.warp);
        for part in meeting.parts {
            let result = part.collective.result.map(Value::narrow);
            let value = result.or(part.collective.verdict.map(Value::predicate));
            value
                .into_iter()
                .for_each(|value| taints.set(value, part.mask, received));
        }
    }

    fn derive(&mut self, block: &mut BlockJunk, at: Lanes, from: &[Slot], to: &[Slot]) {
        if let Some(taints) = block.warps.get_mut(at.warp.index) {
            taints.derive(from, to, at.mask);
        }
    }

    fn restore(&mut self, block: &mut BlockJunk, at: Lanes, subroutine: &Subroutine) {
        if let Some(taints) = block.warps.get_mut(at.warp.index) {
            let rows = subroutine.rows.iter().copied().map(Value::narrow);
            let values = rows.chain(subroutine.predicates.clone().map(Value::predicate));
            values.for_each(|value| taints.set(value, at.mask, Taint::default()));
        }
    }
}
