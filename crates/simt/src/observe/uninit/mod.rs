//! Follows junk through registers and memory: values that nothing wrote, and divisions by zero.
//!
//! Reading junk is harmless in itself, as a scan's padding shows. It is an error once it is used in
//! an address or a branch, or is left in an output.

mod memory;
mod origins;
mod taint;
mod tasks;

use std::collections::HashMap;

use ptx::VoteMode;

use super::race::Doubts;
use super::{Access, Home, Lanes, Meeting, Observer};
use crate::exec::Launch;
use crate::kernel::{
    Cause, CollectiveKind, End, MemoryOp, Op, OpKind, PlaceId, SegmentId, Subroutine, Undefined,
    Value,
};
use crate::memory::states::{Origin, State, States};
use crate::registers::{ALL_LANES, Mask, Slot, lanes};
use crate::shape::{Thread, WarpId};
use origins::{Example, Source, Use};
use taint::{Taint, Taints};

pub(crate) use origins::{JunkLog, OriginNumbers};

pub(crate) struct JunkTracker<'a> {
    launch: &'a Launch<'a>,
    numbers: &'a OriginNumbers,
    /// The origins met so far, by place and by the address of the variable's name.
    known: HashMap<(PlaceId, usize), Origin>,
    /// Whether the kernel has a local array, which starts as junk.
    has_local_arrays: bool,
    /// In a trial of racing reads, those. They are then the only junk, and its first use ends the trial.
    trial: Option<&'a Doubts>,
    pub(crate) log: JunkLog,
}

#[derive(Default)]
pub(crate) struct BlockJunk {
    /// Each warp's taints: none until the block has read junk, as most never do.
    warps: Vec<Taints>,
    shared: States,
    /// Each thread's local memory in turn, for the outermost depth of recursion.
    local: States,
}

impl<'a> JunkTracker<'a> {
    pub(crate) fn new(
        launch: &'a Launch<'a>,
        numbers: &'a OriginNumbers,
        trial: Option<&'a Doubts>,
    ) -> Self {
        let mut locals = launch.kernel.locals.iter();
        Self {
            launch,
            numbers,
            known: HashMap::new(),
            has_local_arrays: locals.any(|local| local.name.is_array == Some(true)),
            trial,
            log: JunkLog::default(),
        }
    }

    fn taints<'b>(&self, warps: &'b mut Vec<Taints>, warp: WarpId) -> &'b mut Taints {
        if warps.is_empty() {
            warps.resize(self.launch.warps(), Taints::new(self.launch.kernel));
        }
        &mut warps[warp.index]
    }

    /// The origin of junk that `thread` first meets at `place`, in the variable called `name`.
    fn origin(
        &mut self,
        place: PlaceId,
        name: &str,
        thread: Thread,
        source: impl FnOnce() -> Source,
    ) -> Origin {
        let full_place = self.launch.kernel.place(place);
        *self
            .known
            .entry((place, name.as_ptr().addr()))
            .or_insert_with(|| {
                let origin = self.numbers.of(full_place, name);
                self.log.examples.entry(origin).or_insert_with(|| Example {
                    rank: thread.block.into(),
                    place: full_place.clone(),
                    launch: 0,
                    thread: (thread, self.launch.shape.describe(thread)),
                    source: source(),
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

    fn check_branch(&mut self, taints: &Taints, at: Lanes, segment: SegmentId) {
        let segment = self.launch.kernel.segment(segment);
        let decider = match segment.end {
            End::Branch(guard) => Value::predicate(guard.predicate),
            End::Switch(row) => Value::narrow(row),
            _ => return,
        };
        // Libraries compare the spare items of a last tile, and then drop them.
        if !segment.in_library || self.trial.is_some() {
            self.check_use(taints.of(decider), at, segment.place, Use::Branch);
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
        if lanes == 0 || self.trial.is_some() {
            return delivered;
        }
        let (segment, lane) = (
            self.launch.kernel.segment(meeting.parts[0].segment),
            lanes.trailing_zeros() as usize,
        );
        let source = || Source::Lane(meeting.sources[lane]);
        delivered.or(Taint::new(
            lanes,
            self.origin(segment.place, "", meeting.warp.thread(lane), source),
        ))
    }
}

impl Observer for JunkTracker<'_> {
    type Block = BlockJunk;

    fn begin_block(&mut self, block: &mut BlockJunk, _: u32) {
        block.warps.clear();
        block.local = States::default();
        if block.shared.is_empty() {
            block.shared = States::new(self.launch.shared_bytes().into());
        }
        // Cooperative groups clear only the bits of their scratch that they use.
        let reserved = self.launch.kernel.reserved_shared_bytes as usize / 4;
        block.shared.fill(0..reserved, State::DEFINED);
        block
            .shared
            .fill(reserved..block.shared.len(), State::NEVER_WRITTEN);
    }

    fn barrier(&mut self, block: &mut BlockJunk, _: Option<SegmentId>) {
        block.shared.catch_up();
    }

    fn follows_values(&self, block: &BlockJunk) -> bool {
        !block.warps.is_empty()
    }

    #[inline(always)]
    fn may_follow_values(&self, block: &BlockJunk, bytes: u32) -> bool {
        self.follows_values(block) || bytes > block.shared.defined_bytes() || self.trial.is_some()
    }

    fn needs_only_one(&self, op: &MemoryOp, home: Home) -> bool {
        match home {
            // The race check, which runs beside this, sees to it that such a buffer is never written.
            Home::Global(_, buffer) => {
                !op.writes() && self.trial.is_none() && buffer.is_all_defined()
            }
            Home::ReadOnly(_) => true,
            Home::Shared(_) => !op.writes() && self.trial.is_none(),
            Home::Local(_) => false,
        }
    }

    #[inline(always)]
    fn trusted_bytes(&self, block: &BlockJunk) -> u32 {
        block.shared.defined_bytes()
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
            OpKind::Fence(_) | OpKind::Undefined(_) | OpKind::Assigned(..) => {}
        }
    }

    #[inline(always)]
    fn access(&mut self, block: &mut BlockJunk, at: &Lanes, access: &Access) {
        self.follow_access(block, at, access);
    }

    fn undefine(
        &mut self,
        block: &mut BlockJunk,
        at: Lanes,
        place: PlaceId,
        undefined: &Undefined,
    ) {
        if self.trial.is_some() {
            return;
        }
        let thread = at.warp.thread(at.mask.trailing_zeros() as usize);
        let origin = match &undefined.cause {
            Cause::Unset(name) => self.origin(place, name, thread, || Source::Unset(name.clone())),
            Cause::Division(_) => self.origin(place, "/", thread, || Source::Division),
        };
        let (kernel, taints) = (self.launch.kernel, self.taints(&mut block.warps, at.warp));
        taints.set(undefined.value, at.mask, Taint::new(at.mask, origin));
        // A result that is the same in every block has been built on already.
        if (undefined.value.slot as usize) < kernel.registers.lasting.start {
            kernel
                .prologue
                .iter()
                .for_each(|op| taints.follow(op, at.registers));
        }
    }

    fn objects(&self) -> bool {
        self.trial.is_some() && !self.log.misuses.is_empty()
    }

    #[inline(always)]
    fn branch(&mut self, block: &mut BlockJunk, at: &Lanes, segment: SegmentId, _: bool) {
        if let Some(taints) = block.warps.get(at.warp.index) {
            self.check_branch(taints, *at, segment);
        }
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
            CollectiveKind::Vote(VoteMode::Ballot) | CollectiveKind::MatchAny => offered.spread(),
            _ if offered.lanes != 0 => Taint::new(ALL_LANES, offered.origin),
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
