//! Watches one block, and puts what it does on a tape.

use std::collections::VecDeque;

use super::tape::{Entry, Event, Flow, Reach, Request};
use crate::history::Replay;
use crate::kernel::{
    CollectiveKind, End, Kernel, MemoryOp, Op, OpKind, PlaceId, SegmentId, Site, Subroutine,
    TaskKind, Value,
};
use crate::memory::address;
use crate::observe::{Access, Home, Lanes, Meeting, Observer};
use crate::registers::{Class, LANES, Mask, Registers, Row, Slot, blend};
use crate::shape::WarpId;

/// The most entries on a tape.
pub(super) const MAX_ENTRIES: usize = 400_000;

/// What a tape is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// This warp's path, from the start. Of other warps it needs only the writes to shared memory.
    Path(usize),
    /// What all warps did last before this write to device memory, counted from 0, was done.
    Before(u64),
}

impl Aim {
    /// A path needs to know of shuffles alone.
    fn flow(
        self,
        from: impl IntoIterator<Item = Value>,
        to: impl IntoIterator<Item = Value>,
        reach: Reach,
    ) -> Event {
        if let (Aim::Path(_), Reach::Own | Reach::All) = (self, &reach) {
            return Event::Ran;
        }
        let (from, to) = (from.into_iter().collect(), to.into_iter().collect());
        Event::Flow(Flow { from, to, reach })
    }
}

pub(super) struct Recorder<'a> {
    kernel: &'a Kernel,
    block: u32,
    aim: Aim,
    pub(super) tape: VecDeque<Entry>,
    /// Whether entries have been lost, from the end of a path or else from the start.
    pub(super) has_overflowed: bool,
    /// The block's threads that have not exited.
    running: u64,
    time: u64,
    writes: u64,
    /// Where the running lanes are.
    segment: SegmentId,
    path: Mask,
    /// Whether the last entry is the request that is being served.
    is_serving: bool,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(replay: &'a Replay, block: u32, aim: Aim) -> Self {
        Self {
            kernel: &replay.kernel,
            block,
            aim,
            tape: VecDeque::new(),
            has_overflowed: false,
            running: replay.start.shape.block_threads(),
            time: 0,
            writes: 0,
            segment: 0,
            path: 0,
            is_serving: false,
        }
    }

    fn follows(&self, warp: WarpId) -> bool {
        warp.block == self.block && !matches!(self.aim, Aim::Path(only) if only != warp.index)
    }

    fn push(&mut self, warp: WarpId, place: PlaceId, mask: Mask, event: Event) {
        if self.objects() {
            return;
        }
        let (time, segment, path, warp) = (self.time, self.segment, self.path, warp.index);
        let is_more_of_a_line = |last: &Entry| (last.time, last.place) == (time, place);
        if matches!(event, Event::Ran) && self.tape.back().is_some_and(is_more_of_a_line) {
            return;
        }
        self.is_serving = matches!(event, Event::Request(_));
        self.tape.push_back(Entry {
            time,
            warp,
            segment,
            place,
            path,
            mask,
            event,
        });
        if self.tape.len() > MAX_ENTRIES {
            self.has_overflowed = true;
            if let Aim::Before(_) = self.aim {
                self.tape.pop_front();
            }
        }
    }

    /// Nothing if the tape has no use for it.
    fn request(&self, at: Lanes, site: Site) -> Option<Event> {
        let (op, rows) = (self.kernel.access(site), &at.registers.rows);
        let [low, high] = op.address.map(|row| &rows[row as usize]);
        let address = |lane: usize| {
            (u64::from(high[lane]) << 32 | u64::from(low[lane])).wrapping_add_signed(op.offset)
        };
        let region = address::region(address(at.mask.trailing_zeros() as usize));
        let is_wanted = match self.aim {
            Aim::Before(_) => true,
            Aim::Path(_) if !self.follows(at.warp) => op.writes() && region == address::SHARED,
            Aim::Path(_) => {
                op.writes() || !(address::FIRST_LOCAL..address::FIRST_BUFFER).contains(&region)
            }
        };
        is_wanted.then(|| {
            Event::Request(Box::new(Request {
                site,
                addresses: std::array::from_fn(address),
                given: op.values.iter().map(|&row| rows[row as usize]).collect(),
                taken: vec![[0; LANES]; op.results.len()],
                served: 0,
                writes: self.writes..self.writes,
            }))
        })
    }
}

impl Observer for Recorder<'_> {
    /// Whether it is the block that is recorded.
    type Block = bool;

    fn begin_block(&mut self, is_recorded: &mut bool, block: u32) {
        *is_recorded = block == self.block;
    }

    fn enter(&mut self, _: &mut bool, segment: SegmentId, path: Mask) {
        (self.time, self.segment, self.path) = (self.time + 1, segment, path);
        self.is_serving = false;
    }

    fn leave(&mut self, &mut is_recorded: &mut bool, warp: WarpId, id: SegmentId) {
        let segment = self.kernel.segment(id);
        if self.follows(warp) {
            let event = match &segment.end {
                End::Barrier(barrier) => barrier.reduction.map(|(_, vote, result)| {
                    self.aim
                        .flow([Value::predicate(vote.predicate)], [result], Reach::All)
                }),
                End::Extern(call) => Some(self.aim.flow([], narrow(&call.results), Reach::Own)),
                _ => None,
            };
            for event in event.into_iter().chain([Event::Ended]) {
                self.push(warp, segment.place, self.path, event);
            }
        }
        if is_recorded && matches!(segment.end, End::Exit) {
            self.running -= u64::from(self.path.count_ones());
        }
    }

    fn follows_values(&self, &is_recorded: &bool) -> bool {
        is_recorded
    }

    fn follows_private_memory(&self, &is_recorded: &bool) -> bool {
        is_recorded
    }

    fn needs_only_one(&self, op: &MemoryOp, home: Home) -> bool {
        !op.writes() || !matches!(home, Home::Global(..))
    }

    fn before_op(&mut self, _: &mut bool, at: Lanes, op: &Op) {
        self.is_serving = false;
        let at = Lanes {
            mask: at.mask & op.guard.lanes(at.registers),
            ..at
        };
        let event = match &op.kind {
            _ if at.mask == 0 => None,
            &OpKind::Access(site) => self.request(at, site),
            _ if !self.follows(at.warp) => None,
            OpKind::Compute(it) => Some(self.aim.flow(it.sources(), it.destinations(), Reach::Own)),
            OpKind::Task(task)
                if matches!(task.kind, TaskKind::Rearrange(_) | TaskKind::Multiply(_)) =>
            {
                Some(
                    self.aim
                        .flow(narrow(&task.sources), narrow(&task.results), Reach::All),
                )
            }
            &OpKind::ActiveMask(row) => Some(self.aim.flow([], [Value::narrow(row)], Reach::Own)),
            &OpKind::Clock(rows) => Some(self.aim.flow([], [Value::wide(rows)], Reach::Own)),
            &OpKind::Assigned(variable, value) => Some(Event::Assigned(
                variable,
                value,
                Box::new(bits(at.registers, value)),
            )),
            OpKind::Task(_) | OpKind::Fence(_) | OpKind::Undefined(_) => None,
        };
        if let Some(event) = event.or(self.follows(at.warp).then_some(Event::Ran)) {
            self.push(at.warp, op.place, at.mask, event);
        }
    }

    fn access(&mut self, _: &mut bool, at: &Lanes, access: &Access) {
        self.writes += u64::from(access.op.writes() && matches!(access.home, Home::Global(..)));
        if self.is_serving
            && let Some(Entry {
                event: Event::Request(request),
                ..
            }) = self.tape.back_mut()
        {
            (request.served, request.writes.end) = (request.served | at.mask, self.writes);
            for (taken, &row) in request.taken.iter_mut().zip(&access.op.results) {
                blend(taken, &at.registers.rows[row as usize], at.mask);
            }
        }
    }

    fn meet(&mut self, _: &mut bool, meeting: &Meeting) {
        if !self.follows(meeting.warp) {
            return;
        }
        for part in meeting.parts {
            let it = part.collective;
            let results = it
                .result
                .map(Value::narrow)
                .into_iter()
                .chain(it.verdict.map(Value::predicate));
            let event = match (it.kind, &it.sources[..]) {
                (CollectiveKind::Shuffle(_), &[value, lane, ..]) => {
                    let sources: Box<Row> = Box::new(*meeting.sources);
                    self.aim.flow(
                        [Value::narrow(value)],
                        results,
                        Reach::Lane(sources, Value::narrow(lane)),
                    )
                }
                (_, rows) => self.aim.flow(
                    narrow(rows).chain([Value::predicate(it.vote.predicate)]),
                    results,
                    Reach::All,
                ),
            };
            (self.segment, self.path) = (part.segment, part.mask);
            let place = self.kernel.segment(part.segment).place;
            self.push(meeting.warp, place, part.mask, event);
        }
    }

    fn derive(&mut self, _: &mut bool, at: Lanes, from: &[Slot], to: &[Slot]) {
        if self.follows(at.warp)
            && let Some(place) = self.tape.back().map(|it| it.place)
        {
            self.push(
                at.warp,
                place,
                at.mask,
                self.aim.flow(narrow(from), narrow(to), Reach::Own),
            );
        }
    }

    fn restore(&mut self, _: &mut bool, at: Lanes, subroutine: &Subroutine) {
        if self.follows(at.warp) && matches!(self.aim, Aim::Before(_)) {
            let registers =
                narrow(&subroutine.rows).chain(subroutine.predicates.clone().map(Value::predicate));
            self.push(at.warp, 0, at.mask, Event::Restored(registers.collect()));
        }
    }

    fn objects(&self) -> bool {
        match self.aim {
            Aim::Path(_) => self.running == 0 || self.has_overflowed,
            Aim::Before(write) => self.writes > write,
        }
    }
}

fn narrow(rows: &[Slot]) -> impl Iterator<Item = Value> {
    rows.iter().copied().map(Value::narrow)
}

fn bits(registers: &Registers, value: Value) -> [u64; LANES] {
    std::array::from_fn(|lane| match value.class {
        Class::Predicate => (registers.predicates[value.slot as usize] >> lane & 1).into(),
        _ => value.rows().rev().fold(0, |high, row| {
            high << 32 | u64::from(registers.rows[row as usize][lane])
        }),
    })
}
