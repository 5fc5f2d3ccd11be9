//! Turns one write into a cause, whose own inputs are then open.

use std::ops::Range;
use std::rc::Rc;

use super::search::{Moment, Tape};
use super::{Inquiry, Trail};
use crate::shape::WarpId;
use crate::trace::answer::{Act, Cause, Deed, Input, Launched, Origin};
use crate::trace::asked::Element;
use crate::trace::names::{Names, Spot};
use crate::trace::slice::{self, Read};
use crate::trace::tape::Event;
use crate::trace::writes::{Turn, Writes};

/// A cause with more inputs keeps this many of its first, and as many of its last.
const KEPT_INPUTS: usize = 4;
const MAX_INDICES: usize = 8;

impl Inquiry<'_> {
    pub(super) fn assignment(&mut self, input: &Input, tape: usize, read: Read) -> Origin {
        self.cause(input, tape, read, None, None)
    }

    pub(super) fn shared_write(
        &mut self,
        input: &Input,
        number: usize,
        addresses: Range<u64>,
        before: Turn,
    ) -> Origin {
        let tape = Rc::clone(&self.search.tapes[number]);
        let writes = Writes::on_tape(
            &tape.entries,
            &tape.replay.kernel,
            tape.block,
            &addresses,
            before,
        );
        match writes.last {
            Some(((entry, _), _)) => {
                let earlier = writes
                    .atomics
                    .map(|(first, _)| Trail::Shared(number, addresses.clone(), first));
                self.write(
                    input,
                    (number, entry as usize),
                    &addresses,
                    &writes,
                    earlier,
                )
            }
            None if tape.is_whole => Origin::Unwritten,
            None => Origin::Unfollowed,
        }
    }

    pub(super) fn device_write(
        &mut self,
        input: &Input,
        addresses: Range<u64>,
        event: usize,
        writes: &Writes,
    ) -> Origin {
        let found = writes
            .last
            .and_then(|((write, _), warp)| self.search.find(event, warp.block, write));
        let earlier = writes
            .atomics
            .map(|(turn, _)| Trail::Device(addresses.clone(), Moment { event, turn }));
        found.map_or(Origin::Unfollowed, |at| {
            self.write(input, at, &addresses, writes, earlier)
        })
    }

    pub(super) fn copy(&mut self, input: &Input, from: Range<u64>, moment: Moment) -> Origin {
        let element = self
            .search
            .buffer(from.start)
            .and_then(|it| Element::at(it, from.start));
        let source = Input {
            name: element.map_or_else(|| "an array that no kernel saw".to_owned(), |it| it.name),
            holder: None,
            ..input.clone()
        };
        self.add(input, None, vec![(source, Trail::Device(from, moment))])
    }

    /// The last of `writes`, which is this entry of this tape. `earlier` is what its atomics began with.
    fn write(
        &mut self,
        input: &Input,
        (tape, entry): (usize, usize),
        addresses: &Range<u64>,
        writes: &Writes,
        earlier: Option<Trail>,
    ) -> Origin {
        let (Some(((_, lane), _)), Event::Request(request)) =
            (writes.last, &self.search.tapes[tape].entries[entry].event)
        else {
            return Origin::Unfollowed;
        };
        let within = |address: u64| address.saturating_sub(request.addresses[lane]) as usize;
        let read = Read {
            entry,
            lane,
            bytes: within(addresses.start)..within(addresses.end),
        };
        let act = writes
            .atomics
            .map_or(Act::Stored(writes.count), |(_, count)| Act::Updated(count));
        self.cause(input, tape, read, Some(act), earlier)
    }

    /// With no `act` it is an assignment.
    fn cause(
        &mut self,
        input: &Input,
        number: usize,
        read: Read,
        act: Option<Act>,
        earlier: Option<Trail>,
    ) -> Origin {
        if let Some(&known) = self.known.get(&(number, read.clone())) {
            return Origin::Cause(known);
        }
        let tape = Rc::clone(&self.search.tapes[number]);
        let (names, entry) = (
            Names::new(tape.replay.outline(), &tape.guesses),
            &tape.entries[read.entry],
        );
        let mut slice = slice::of(&tape.entries, &read, &names);
        let line = &tape.replay.kernel.place(entry.place).line;
        let place = (self.look_up)(&line.file, line.number);
        let is_partial = slice.is_open && !tape.is_whole;
        if act.is_none() && slice.inputs.is_empty() && !is_partial {
            return Origin::Line(place);
        } else if self.is_full() {
            return Origin::Unfollowed;
        }

        let omitted = slice.inputs.len().saturating_sub(2 * KEPT_INPUTS);
        if omitted > 0 {
            slice.inputs.drain(KEPT_INPUTS..KEPT_INPUTS + omitted);
        }
        let inputs = |it: &Read| inputs((number, &tape), &names, it, read.lane);
        let unnamed = |name| Input {
            name,
            value: None,
            holder: None,
            origin: Origin::Unfollowed,
        };
        let lost = is_partial.then(|| {
            (
                unnamed("what is too far back".to_owned()),
                Trail::Ended(Origin::Unfollowed),
            )
        });
        let earlier = earlier.map(|trail| (unnamed(format!("the earlier {}", input.name)), trail));
        let all = lost
            .into_iter()
            .chain(slice.inputs.iter().flat_map(inputs))
            .chain(earlier);
        let deed = Deed {
            launch: Launched::of(&tape.replay),
            thread: WarpId {
                block: tape.block,
                index: entry.warp,
            }
            .thread(read.lane),
            place,
            act: act.unwrap_or(Act::Set(slice.earlier_rounds + 1)),
        };
        let origin = self.add(input, Some(deed), all.collect());

        let index = self.causes.len() - 1;
        let indices = slice.indices.iter().flat_map(|read| {
            let owner = match tape.entries[read.entry].event {
                Event::Assigned(variable, ..) => names.owner(variable),
                _ => String::new(),
            };
            let inputs = inputs(read).into_iter();
            inputs.filter_map(move |(it, _)| Some((format!("{owner}{}", it.name), it.value?)))
        });
        // A pointer to the start of something says nothing that the element's name does not.
        let is_telling = |value: &str| {
            !value.starts_with('&') || value.ends_with(']') && !value.ends_with("[0]")
        };
        let indices = indices.filter(|(_, value)| is_telling(value));
        let cause = &mut self.causes[index];
        (cause.omitted, cause.indices) = (omitted, indices.take(MAX_INDICES).collect());
        if cause.value.is_none() && matches!(act, Some(Act::Stored(_))) {
            cause.value = inputs(&read)
                .into_iter()
                .next()
                .and_then(|(it, _)| it.value);
        }
        self.known.insert((number, read), index);
        origin
    }

    fn add(&mut self, output: &Input, deed: Option<Deed>, inputs: Vec<(Input, Trail)>) -> Origin {
        let (inputs, trails): (_, Vec<_>) = inputs.into_iter().unzip();
        let number = self.causes.len();
        self.open.extend(
            trails
                .into_iter()
                .enumerate()
                .rev()
                .map(|(index, trail)| (number, index, trail)),
        );
        self.causes.push(Cause {
            name: output.name.clone(),
            value: output.value.clone(),
            deed,
            inputs,
            omitted: 0,
            indices: Vec::new(),
        });
        Origin::Cause(number)
    }
}

/// The numbers in what was read, as `reader`'s inputs, each with where to look for its origin.
fn inputs(
    (number, tape): (usize, &Tape),
    names: &Names,
    read: &Read,
    reader: usize,
) -> Vec<(Input, Trail)> {
    let (entry, lane) = (&tape.entries[read.entry], read.lane);
    let input = |name, value| Input {
        name,
        value: Some(value),
        holder: (lane != reader).then(|| {
            WarpId {
                block: tape.block,
                index: entry.warp,
            }
            .thread(lane)
            .index
        }),
        origin: Origin::Unfollowed,
    };
    let request = match &entry.event {
        Event::Request(request) => request,
        Event::Assigned(variable, _, bits) => {
            let variable = &names.launch.kernel.named[*variable];
            let input = input(variable.name.text.clone(), names.held(variable, bits[lane]));
            return vec![(input, Trail::Variable(number, read.clone()))];
        }
        _ => return Vec::new(),
    };
    let (op, address) = (
        names.launch.kernel.access(request.site),
        request.addresses[lane],
    );
    let is_store = op.results.is_empty();
    let bytes = if is_store {
        request.given(op, lane)
    } else {
        request.taken(op, lane)
    };
    // The lanes of an atomic take their turns in order, and those of a load all at once.
    let turn = if op.writes() { lane } else { 0 };
    let parts = names
        .parts(op, address)
        .into_iter()
        .filter(|it| it.bytes.start < read.bytes.end && read.bytes.start < it.bytes.end);
    let each = parts.map(|part| {
        let addresses = address.wrapping_add(part.bytes.start as u64)
            ..address.wrapping_add(part.bytes.end as u64);
        let trail = match names.spot(address) {
            _ if request.served >> lane & 1 == 0 => Trail::Ended(Origin::Refused),
            Spot::Local(..) => Trail::Variable(
                number,
                Read {
                    bytes: part.bytes.clone(),
                    ..*read
                },
            ),
            Spot::Shared(_) => Trail::Shared(number, addresses, (read.entry as u64, turn)),
            _ => Trail::Device(
                addresses,
                Moment {
                    event: tape.event,
                    turn: (request.writes.start, turn),
                },
            ),
        };
        (
            input(part.name, names.text(&part.scalar, &bytes[part.bytes])),
            trail,
        )
    });
    each.collect()
}
