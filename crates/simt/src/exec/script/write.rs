//! Writes a script, by walking ahead of a warp for as long as its way is known.

use std::iter::once;

use super::Script;
use super::known::Known;
use super::steps::Steps;
use crate::exec::route::{Route, Shortcut};
use crate::exec::warp::Path;
use crate::exec::{Area, Launch};
use crate::kernel::{Cause, Compute, End, Guard, Op, OpKind, Segment, Site, Value};
use crate::observe::{Home, Observer, Visit};
use crate::registers::{ALL_LANES, Mask, lanes};

/// A script takes no further segment once this many operations have been looked at.
const MOST_OPERATIONS: u64 = 2048;

pub(super) struct Writer<'w, 'a, O> {
    launch: &'a Launch<'a>,
    observer: &'w O,
    /// Whether a read at an address that is not known could make the observer follow values.
    is_wary: bool,
    known: Known<'w>,
    script: Script<'a>,
    steps: Steps<'a>,
    /// How many operations and segments it has looked at.
    effort: u64,
}

/// What came of trying.
pub(super) enum Draft<'a> {
    Whole(Script<'a>),
    /// It met what no script can do, after this many segments.
    Spoiled(usize),
}

impl<'w, 'a, O: Observer> Writer<'w, 'a, O> {
    pub(super) fn new(
        launch: &'a Launch<'a>,
        (observer, watched): (&'w O, &O::Block),
        known: Known<'w>,
        start: Path,
    ) -> Self {
        let script = Script {
            last: start,
            ..Script::default()
        };
        Self {
            launch,
            observer,
            is_wary: observer.may_follow_values(watched, u32::MAX),
            known,
            script,
            steps: Steps::default(),
            effort: 0,
        }
    }

    /// Writes a script of at most so many segments, and says how much effort that took.
    pub(super) fn write(mut self, most_segments: usize) -> (Draft<'a>, u64) {
        let threads = self.script.last.mask;
        loop {
            let Path { segment: id, mask } = self.script.last;
            let segment = self.launch.kernel.segment(id);
            self.effort += 1;
            if segment.ops.iter().try_for_each(|op| self.add(op, mask)) != Some(()) {
                return (Draft::Spoiled(self.script.visits.len()), self.effort);
            }
            self.script.instructions += segment.instructions.len() as u64;
            let has_room =
                self.script.visits.len() + 1 < most_segments && self.effort < MOST_OPERATIONS;
            let is_split = has_room.then(|| self.pass_end(segment, mask)).flatten();
            self.script.visits.push(Visit {
                segment: id,
                mask,
                is_split: is_split == Some(true),
            });
            match is_split.and_then(|_| self.script.ready.pop()) {
                Some(next) => self.script.last = next,
                None => break,
            }
        }
        for cell in self.known.lasting() {
            self.pay(cell, ALL_LANES);
        }
        let Path { segment, mask } = self.script.last;
        let end = &self.launch.kernel.segment(segment).end;
        let is_plain = matches!(end, End::Barrier(barrier) if barrier.is_plain());
        self.script.is_to_barrier = is_plain && mask == threads;
        self.script.steps = (!self.steps.is_empty()).then(|| Box::new(self.steps));
        self.script.premises = self.known.premises.into();
        (Draft::Whole(self.script), self.effort)
    }

    /// Sends lanes on from the end of a segment, if their way is known, and tells whether they part.
    fn pass_end(&mut self, segment: &Segment, mask: Mask) -> Option<bool> {
        let taken = match segment.end {
            End::Jump => mask,
            End::Repeat { polls: false } => {
                self.script.iterations += 1;
                mask
            }
            End::Branch(guard) => self.lanes_where(guard, mask)?,
            _ => return None,
        };
        if self.observer.minds_barriers() && self.launch.kernel.leaving(segment, mask, taken) != 0 {
            return None;
        }
        for (&segment, mask) in segment.successors.iter().zip([taken, mask & !taken]) {
            if mask != 0 {
                Path { segment, mask }.join(&mut self.script.ready);
            }
        }
        Some(taken != 0 && taken != mask)
    }

    fn lanes_where(&mut self, guard: Guard, mask: Mask) -> Option<Mask> {
        let predicate = once(Value::predicate(guard.predicate));
        let is_known = self.known.learn(predicate, mask);
        is_known.then(|| mask & guard.lanes(self.known.values()))
    }

    /// Settles an operation or makes a step of it, if a script can do either.
    fn add(&mut self, op: &'a Op, mask: Mask) -> Option<()> {
        self.effort += 1;
        let mask = self.lanes_where(op.guard, mask)?;
        match &op.kind {
            _ if mask == 0 => Some(()),
            OpKind::Compute(compute) => {
                self.add_arithmetic(compute, mask);
                Some(())
            }
            OpKind::Access(site) => self.add_access(*site, mask),
            OpKind::Undefined(undefined) => match undefined.cause {
                Cause::Division(divisor) => (self.known.learn(divisor.cells(), mask)
                    && mask & divisor.zero_lanes(self.known.values()) == 0)
                    .then_some(()),
                Cause::Unset(_) => None,
            },
            _ => None,
        }
    }

    fn add_arithmetic(&mut self, compute: &'a Compute, mask: Mask) {
        let sources = compute.sources().flat_map(Value::cells);
        let results = compute.destinations().flat_map(Value::cells);
        if self.known.learn(sources.clone(), mask) {
            compute.alu.run(self.known.values(), &compute.slots, mask);
            results.for_each(|cell| self.known.settle(cell, mask));
        } else {
            sources.for_each(|cell| self.pay(cell, mask));
            results.for_each(|cell| self.known.forget(cell, mask));
            self.steps.compute(compute, mask);
        }
    }

    fn add_access(&mut self, site: Site, mask: Mask) -> Option<()> {
        let op = self.launch.kernel.access(site);
        for &row in &op.values {
            self.pay(Value::narrow(row), mask);
        }
        if let Some((mut route, lowest)) = self.route(site, mask) {
            let (home, end) = (route.home, lowest + route.spread.reach);
            if matches!(home, Home::Shared(_)) && op.reads() {
                self.script.read_bytes = self.script.read_bytes.max(end);
            }
            route.shortcut =
                Shortcut::of(op, home).filter(|_| self.observer.needs_only_one(op, home));
            self.steps.access(site, route, lowest);
        } else if self.is_wary && op.reads() {
            return None;
        } else {
            op.pointing_cells().for_each(|cell| self.pay(cell, mask));
            self.steps.reach(site, mask);
        }
        for &row in &op.results {
            self.known.forget(Value::narrow(row), mask);
        }
        Some(())
    }

    /// The route of a request and its lowest offset, if it is known to be faultless and to stay on the chip.
    fn route(&mut self, site: Site, mask: Mask) -> Option<(Route<'a>, u32)> {
        let op = self.launch.kernel.access(site);
        self.known.learn(op.pointing_cells(), mask).then_some(())?;

        let values = &*self.known.values();
        let address = op.address_in(values, mask.trailing_zeros() as usize);
        let area = Area::of(self.launch, 0, address).filter(|it| it.serves(address, op))?;
        let is_overrun = op.spelling.subscripts.iter().any(|it| {
            lanes(mask).any(|lane| it.offset(values.rows[it.scaled as usize][lane]) >= it.bytes)
        });
        let (route, lowest) = Route::find(&values.rows, op, mask, &area);
        let is_on_chip = matches!(area.home, Home::Shared(_) | Home::ReadOnly(_));
        (is_on_chip && !is_overrun && route.spread.mask == mask).then_some((route, lowest))
    }

    /// Adds a step that puts a settled value in the warp's own register, if it is not there.
    fn pay(&mut self, cell: Value, mask: Mask) {
        let owed = self.known.take_owed(cell, mask);
        if owed != 0 {
            self.steps
                .set(cell.class, cell.slot, owed, self.known.values());
        }
    }
}
