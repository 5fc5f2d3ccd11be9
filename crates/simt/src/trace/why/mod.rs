//! Follows an element's value back towards the inputs.
//!
//! It first goes down one line of descent, to reach an input, and then spends what is left of its
//! causes on those nearest to the element.

mod causes;
mod search;

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use self::search::{Author, Moment, Search};
use super::answer::{Cause, Input, LookUp, Origin, Why};
use super::asked::Element;
use super::slice::Read;
use super::writes::Turn;
use crate::history::{Event, History, overlap};
use crate::module::Loaded;

/// The most causes along the first line of descent, and in all.
const DEEPEST: usize = 14;
const MAX_CAUSES: usize = 20;

/// Where an input's origin is to be looked for.
enum Trail {
    /// An assignment on one of the tapes.
    Variable(usize, Read),
    /// Shared memory, as it was on one of the tapes before a turn.
    Shared(usize, Range<u64>, Turn),
    Device(Range<u64>, Moment),
    /// It is known already.
    Ended(Origin),
}

struct Inquiry<'a> {
    search: Search<'a>,
    look_up: LookUp<'a>,
    causes: Vec<Cause>,
    /// The cause that each write on a tape has become.
    known: HashMap<(usize, Read), usize>,
    /// The inputs whose origins are still to be found: by cause, and by place among its inputs.
    open: VecDeque<(usize, usize, Trail)>,
}

/// Explains the element with this name, as it was after `launch`, or else at the end.
pub(super) fn explain(
    name: &str,
    launch: Option<u64>,
    history: &History,
    modules: &mut [Loaded],
    look_up: LookUp,
) -> Result<Why, String> {
    let last = history.launches().find(|(_, it)| Some(it.number) == launch);
    let end = Moment::before(last.map_or(history.events.len(), |(event, _)| event + 1));
    let launches = history
        .launches()
        .rev()
        .filter(|&(event, _)| event < end.event);
    let starts: Vec<_> = launches.filter_map(|(_, it)| it.start.as_ref()).collect();
    let element = Element::named(name, &starts)?;

    let mut inquiry = Inquiry {
        search: Search::new(history, modules),
        look_up,
        causes: Vec::new(),
        known: HashMap::new(),
        open: VecDeque::new(),
    };
    let asked = inquiry.ask(&element, end)?;
    let twin = twin(&element, history, end).filter(|_| asked.origin == Origin::Host);
    let (twin, addresses) = match twin {
        Some((twin, moment)) => (Some(inquiry.ask(&twin, moment)?), twin.addresses),
        None => (None, element.addresses),
    };
    let nearest = match twin.as_ref().unwrap_or(&asked).origin {
        Origin::Cause(_) | Origin::Unfollowed => None,
        _ => inquiry.search.nearest(&addresses, end)?,
    };
    inquiry.pursue()?;
    Ok(Why {
        asked,
        twin,
        nearest,
        causes: inquiry.causes,
    })
}

/// A host function that is given host arrays ends by fetching its result from an array of its own.
/// That is the one of the same size that the last launch wrote to.
fn twin(element: &Element, history: &History, end: Moment) -> Option<(Element, Moment)> {
    let (event, past) = history.launches().rfind(|&(event, _)| event < end.event)?;
    let is_fetched = |it: &Event| matches!(it, Event::Host(addresses, _) if overlap(addresses, &element.addresses));
    history.events[event..end.event]
        .iter()
        .find(|it| is_fetched(it))?;
    let memory = &past.start.as_ref()?.memory;
    let own = memory.holding(element.addresses.start)?;
    let mut written = past
        .writes
        .iter()
        .filter_map(|it| memory.holding(it.buffer));
    let other =
        written.find(|it| it.address != own.address && it.bytes.len() == own.bytes.len())?;
    let twin = Element::at(
        other,
        other.address + (element.addresses.start - own.address),
    )?;
    Some((twin, Moment::before(event + 1)))
}

impl Inquiry<'_> {
    fn ask(&mut self, element: &Element, moment: Moment) -> Result<Input, String> {
        let bytes = self.search.bytes(&element.addresses, moment)?;
        let mut input = Input {
            name: element.name.clone(),
            value: bytes.and_then(|it| element.text(&it)),
            holder: None,
            origin: Origin::Unfollowed,
        };
        input.origin = self.follow(&input, Trail::Device(element.addresses.clone(), moment))?;
        Ok(input)
    }

    /// New inputs join the back of the queue, the first of each cause last.
    fn pursue(&mut self) -> Result<(), String> {
        let mut is_diving = true;
        while let Some((cause, index, trail)) = if is_diving {
            self.open.pop_back()
        } else {
            self.open.pop_front()
        } {
            let origin = self.follow(&self.causes[cause].inputs[index].clone(), trail)?;
            is_diving &= origin != Origin::Host && self.causes.len() < DEEPEST;
            self.causes[cause].inputs[index].origin = origin;
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.causes.len() >= MAX_CAUSES || self.search.is_full()
    }

    fn follow(&mut self, input: &Input, trail: Trail) -> Result<Origin, String> {
        match trail {
            Trail::Ended(origin) => Ok(origin),
            Trail::Variable(tape, read) => Ok(self.assignment(input, tape, read)),
            Trail::Shared(tape, addresses, before) => {
                Ok(self.shared_write(input, tape, addresses, before))
            }
            Trail::Device(addresses, moment) => {
                match self.search.author(&addresses, moment, !self.is_full())? {
                    Author::Nobody(origin) => Ok(origin),
                    Author::Copy(from, moment) => Ok(self.copy(input, from, moment)),
                    Author::Kernel(event, writes) => {
                        Ok(self.device_write(input, addresses, event, &writes))
                    }
                }
            }
        }
    }
}
