//! Reads a tape backwards from one assignment or store, to the variables and loads that it was made of.

use std::ops::Range;

use super::names::{Names, Spot};
use super::tape::{Entry, Event, Flow, Reach, Request};
use crate::kernel::{End, FALSE, MemoryOp, Named, TRUE, Value};
use crate::registers::{Class, Mask, Slot, lanes};

/// Some bytes of what one lane assigned, stored or loaded, at an entry of the tape.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Read {
    pub(super) entry: usize,
    pub(super) lane: usize,
    pub(super) bytes: Range<usize>,
}

/// What went into one value.
#[derive(Default)]
pub(super) struct Slice {
    /// The oldest first.
    pub(super) inputs: Vec<Read>,
    /// What went into the addresses.
    pub(super) indices: Vec<Read>,
    /// How many times before the same line gave the same variable a value that led to this one.
    pub(super) earlier_rounds: u64,
    /// Whether part of it was made before the tape begins, or never.
    pub(super) is_open: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cell {
    Row(Slot),
    Predicate(Slot),
    /// A byte of local memory.
    Local(u32),
}

/// What a cell is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Value,
    Address,
}

struct Slicer<'a> {
    names: &'a Names<'a>,
    /// The cells whose writers are still to be found, and in which lanes.
    wanted: Vec<(Use, Cell, Mask)>,
    /// For each lane that is being followed through a call: what its caller wants.
    hidden: Vec<(usize, Vec<(Use, Cell)>)>,
    /// The variable and the line whose earlier rounds are folded in, unless a shuffle lies between.
    folded: Option<(&'a Named, u32)>,
    slice: Slice,
}

/// `root` is an assignment or a store.
pub(super) fn of(tape: &[Entry], root: &Read, names: &Names) -> Slice {
    let (entry, mask) = (&tape[root.entry], 1 << root.lane);
    let mut slicer = Slicer {
        names,
        wanted: Vec::new(),
        hidden: Vec::new(),
        folded: None,
        slice: Slice::default(),
    };
    match &entry.event {
        &Event::Assigned(variable, value, _) => {
            slicer.folded = Some((&names.launch.kernel.named[variable], entry.place));
            slicer.want(Use::Value, value, mask);
        }
        Event::Request(request) => {
            let op = names.launch.kernel.access(request.site);
            if let Spot::Local(_, Some(variable)) = names.spot(request.addresses[root.lane]) {
                slicer.folded = Some((variable, entry.place));
            }
            for (row, _) in parts(op, &op.values)
                .filter(|(_, it)| it.start < root.bytes.end && root.bytes.start < it.end)
            {
                slicer.want(Use::Value, Value::narrow(row), mask);
            }
            slicer.want_address(op, mask);
        }
        _ => {}
    }
    for (index, earlier) in tape[..root.entry]
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, it)| it.warp == entry.warp)
    {
        if slicer.wanted.is_empty() && slicer.hidden.is_empty() {
            break;
        }
        slicer.undo(index, earlier);
    }
    let mut slice = slicer.slice;
    slice.is_open = slicer.wanted.iter().any(|it| it.0 == Use::Value);
    for reads in [&mut slice.inputs, &mut slice.indices] {
        reads.sort_by_key(|it| (it.entry, it.lane, it.bytes.start));
        reads.dedup();
    }
    slice
}

impl Slicer<'_> {
    fn want(&mut self, usage: Use, value: Value, mask: Mask) {
        let given = self.names.launch.kernel.registers.lasting.start as Slot;
        let is_given = |cell: &Cell| {
            matches!(*cell, Cell::Predicate(TRUE | FALSE))
                || matches!(*cell, Cell::Row(row) if row < given)
        };
        cells(value)
            .filter(|it| !is_given(it))
            .for_each(|cell| self.want_cell(usage, cell, mask));
    }

    fn want_cell(&mut self, usage: Use, cell: Cell, mask: Mask) {
        match self
            .wanted
            .iter_mut()
            .find(|it| (it.0, it.1) == (usage, cell))
        {
            Some((.., lanes)) => *lanes |= mask,
            None => self
                .wanted
                .extend((mask != 0).then_some((usage, cell, mask))),
        }
    }

    /// Only the last round's addresses are explained.
    fn want_address(&mut self, op: &MemoryOp, mask: Mask) {
        if self.slice.earlier_rounds == 0 {
            op.address
                .into_iter()
                .for_each(|row| self.want(Use::Address, Value::narrow(row), mask));
        }
    }

    /// Gives the lanes of `mask` that wanted any of the cells, which they now no longer do.
    fn settle(&mut self, usage: Use, cells: impl IntoIterator<Item = Cell>, mask: Mask) -> Mask {
        let mut found = 0;
        for cell in cells {
            if let Some((.., lanes)) = self
                .wanted
                .iter_mut()
                .find(|it| (it.0, it.1) == (usage, cell))
            {
                (found, *lanes) = (found | *lanes & mask, *lanes & !mask);
            }
        }
        if found != 0 {
            self.wanted.retain(|&(.., lanes)| lanes != 0);
        }
        found
    }

    fn note(&mut self, usage: Use, read: Read) {
        match usage {
            Use::Value => self.slice.inputs.push(read),
            Use::Address => self.slice.indices.push(read),
        }
    }

    /// Whether this assignment is an earlier round of the one that is being explained.
    fn is_round(&mut self, usage: Use, variable: &Named, entry: &Entry) -> bool {
        let is_same =
            |(own, place): (&Named, u32)| std::ptr::eq(own, variable) && place == entry.place;
        let is_round = usage == Use::Value && self.folded.is_some_and(is_same);
        self.slice.earlier_rounds += u64::from(is_round);
        is_round
    }

    fn undo(&mut self, index: usize, entry: &Entry) {
        let kernel = self.names.launch.kernel;
        for usage in [Use::Address, Use::Value] {
            match &entry.event {
                Event::Flow(flow) => self.undo_flow(usage, flow, entry.mask),
                &Event::Assigned(variable, value, _) => {
                    let found = self.settle(usage, cells(value), entry.mask);
                    if found != 0 && self.is_round(usage, &kernel.named[variable], entry) {
                        self.want(usage, value, found);
                    } else {
                        lanes(found).for_each(|lane| {
                            self.note(
                                usage,
                                Read {
                                    entry: index,
                                    lane,
                                    bytes: 0..8,
                                },
                            )
                        });
                    }
                }
                Event::Request(request) => {
                    self.undo_load(usage, (index, entry), request);
                    self.undo_local_store(usage, (index, entry), request);
                }
                _ => {}
            }
        }
        match &entry.event {
            Event::Restored(registers) => {
                lanes(entry.mask).for_each(|lane| self.hide(registers, lane))
            }
            Event::Ended if matches!(kernel.segment(entry.segment).end, End::Call(_)) => {
                lanes(entry.mask).for_each(|lane| self.reveal(lane))
            }
            _ => {}
        }
    }

    fn undo_flow(&mut self, usage: Use, flow: &Flow, mask: Mask) {
        let found = self.settle(usage, flow.to.iter().copied().flat_map(cells), mask);
        let sources = match &flow.reach {
            _ if found == 0 => return,
            Reach::Own => found,
            Reach::All => mask,
            Reach::Lane(sources, chooser) => {
                self.want(Use::Address, *chooser, found);
                lanes(found).fold(0, |all, lane| all | 1 << sources[lane])
            }
        };
        if !matches!(flow.reach, Reach::Own) {
            self.folded = None;
        }
        flow.from
            .iter()
            .for_each(|&value| self.want(usage, value, sources));
    }

    fn undo_load(&mut self, usage: Use, (index, entry): (usize, &Entry), request: &Request) {
        let op = self.names.launch.kernel.access(request.site);
        for (row, bytes) in parts(op, &op.results) {
            for lane in lanes(self.settle(usage, [Cell::Row(row)], entry.mask)) {
                match self.names.spot(request.addresses[lane]) {
                    Spot::Arguments => {}
                    Spot::Local(offset, _) if request.served >> lane & 1 != 0 => {
                        local(offset, &bytes)
                            .for_each(|cell| self.want_cell(usage, cell, 1 << lane));
                    }
                    _ => self.note(
                        usage,
                        Read {
                            entry: index,
                            lane,
                            bytes: whole(op, &bytes),
                        },
                    ),
                }
                if usage == Use::Value {
                    self.want_address(op, 1 << lane);
                }
            }
        }
    }

    fn undo_local_store(&mut self, usage: Use, (index, entry): (usize, &Entry), request: &Request) {
        let op = self.names.launch.kernel.access(request.site);
        let wanting = self
            .wanted
            .iter()
            .filter(|it| it.0 == usage && matches!(it.1, Cell::Local(_)));
        let wanting = wanting.fold(0, |all, &(.., lanes)| all | lanes);
        for lane in lanes(if op.writes() {
            wanting & request.served
        } else {
            0
        }) {
            let Spot::Local(offset, variable) = self.names.spot(request.addresses[lane]) else {
                continue;
            };
            let found = parts(op, &op.values)
                .filter(|(_, bytes)| self.settle(usage, local(offset, bytes), 1 << lane) != 0);
            let found: Vec<_> = found.collect();
            let is_named =
                !found.is_empty() && variable.is_some_and(|it| !self.is_round(usage, it, entry));
            for (row, bytes) in found {
                match is_named {
                    true => self.note(
                        usage,
                        Read {
                            entry: index,
                            lane,
                            bytes: whole(op, &bytes),
                        },
                    ),
                    false => self.want(usage, Value::narrow(row), 1 << lane),
                }
            }
        }
    }

    /// What a subroutine did to the registers that it restored is nothing to its caller.
    fn hide(&mut self, registers: &[Value], lane: usize) {
        let restored = registers.iter().copied().flat_map(cells);
        let all = restored.flat_map(|cell| [(Use::Value, cell), (Use::Address, cell)]);
        let wanted = all
            .filter(|&(usage, cell)| self.settle(usage, [cell], 1 << lane) != 0)
            .collect();
        self.hidden.push((lane, wanted));
    }

    fn reveal(&mut self, lane: usize) {
        if let Some(last) = self.hidden.iter().rposition(|it| it.0 == lane) {
            let (_, wanted) = self.hidden.remove(last);
            wanted
                .into_iter()
                .for_each(|(usage, cell)| self.want_cell(usage, cell, 1 << lane));
        }
    }
}

fn cells(value: Value) -> impl Iterator<Item = Cell> {
    let predicate = (value.class == Class::Predicate).then_some(Cell::Predicate(value.slot));
    value.rows().map(Cell::Row).chain(predicate)
}

fn local(offset: u32, bytes: &Range<usize>) -> impl Iterator<Item = Cell> + use<> {
    bytes
        .clone()
        .map(move |byte| Cell::Local(offset + byte as u32))
}

/// Each of an access's rows, with the bytes that it moves.
fn parts(op: &MemoryOp, rows: &[Slot]) -> impl Iterator<Item = (Slot, Range<usize>)> {
    let size = op.part_size as usize;
    rows.iter()
        .zip((0..op.size as usize).step_by(size))
        .map(move |(&row, start)| (row, start..start + size))
}

/// The bytes of the number that has these for a part.
fn whole(op: &MemoryOp, bytes: &Range<usize>) -> Range<usize> {
    let size = op.ty.size() as usize;
    bytes.start / size * size..bytes.end.next_multiple_of(size)
}
