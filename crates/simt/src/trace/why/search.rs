//! Looks through a machine's history for who wrote device memory, and keeps the replays and tapes that took.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::ops::Range;
use std::rc::Rc;

use diagnostic::Thread;

use crate::history::{Change, Event, History, Past, Replay, overlap};
use crate::memory::Kept;
use crate::memory::address::HOST_MAPPED;
use crate::module::Loaded;
use crate::trace::answer::Origin;
use crate::trace::asked::Element;
use crate::trace::names::Guesses;
use crate::trace::recorder::{Aim, MAX_ENTRIES};
use crate::trace::tape::{self, Entry};
use crate::trace::witness;
use crate::trace::writes::{Turn, Watch, Writes};

/// Past this many entries on all tapes together, no more are made.
const MAX_TAPED: usize = 3 * MAX_ENTRIES;
const THE_END: Turn = (u64::MAX, 0);

/// A time: the events before `event` are over, and if that is a launch it has come up to `turn`.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) event: usize,
    pub(super) turn: Turn,
}

impl Moment {
    pub(super) fn before(event: usize) -> Self {
        Self {
            event,
            turn: (0, 0),
        }
    }
}

/// Who gave some bytes their value.
pub(super) enum Author {
    /// The launch that is this event.
    Kernel(usize, Writes),
    /// The host had them copied, from these addresses as they were then.
    Copy(Range<u64>, Moment),
    Nobody(Origin),
}

/// What one block did in one launch, up to some write.
pub(super) struct Tape<'a> {
    pub(super) replay: Rc<Replay<'a>>,
    pub(super) event: usize,
    pub(super) block: u32,
    pub(super) entries: Vec<Entry>,
    pub(super) guesses: Guesses,
    /// Whether it reaches back to the block's start.
    pub(super) is_whole: bool,
}

pub(super) struct Search<'a> {
    history: &'a History,
    modules: &'a mut [Loaded],
    replays: HashMap<usize, Rc<Replay<'a>>>,
    pub(super) tapes: Vec<Rc<Tape<'a>>>,
}

impl<'a> Search<'a> {
    pub(super) fn new(history: &'a History, modules: &'a mut [Loaded]) -> Self {
        Self {
            history,
            modules,
            replays: HashMap::new(),
            tapes: Vec::new(),
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.tapes.iter().map(|it| it.entries.len()).sum::<usize>() > MAX_TAPED
    }

    /// Unless it `may_replay`, it does not look into a launch.
    pub(super) fn author(
        &mut self,
        addresses: &Range<u64>,
        moment: Moment,
        may_replay: bool,
    ) -> Result<Author, String> {
        let history = self.history;
        for (event, happening) in history
            .events
            .iter()
            .enumerate()
            .take(moment.event + 1)
            .rev()
        {
            let before = if event == moment.event {
                moment.turn
            } else {
                THE_END
            };
            match happening {
                _ if before == (0, 0) => {}
                Event::Host(changed, change) if overlap(changed, addresses) => {
                    return Ok(match *change {
                        Change::Copied(from) if may_replay => {
                            let both =
                                addresses.start.max(changed.start)..addresses.end.min(changed.end);
                            let source = |address| from + (address - changed.start);
                            Author::Copy(
                                source(both.start)..source(both.end),
                                Moment::before(event),
                            )
                        }
                        Change::Copied(_) => Author::Nobody(Origin::Unfollowed),
                        Change::Uploaded => Author::Nobody(Origin::Host),
                        Change::Filled => Author::Nobody(Origin::Filled),
                        Change::Poisoned => Author::Nobody(Origin::Unwritten),
                    });
                }
                Event::Launch(past) if past.written().any(|it| overlap(&it, addresses)) => {
                    if !may_replay || past.start.is_none() {
                        return Ok(Author::Nobody(Origin::Unfollowed));
                    }
                    let writes = witness::watch(
                        &*self.replay(event, past)?,
                        Watch::new(addresses.clone(), before),
                    );
                    if writes.last.is_some() {
                        let is_overwritten = self
                            .next_seen(addresses, event + 1..moment.event + 1)
                            .is_some_and(|it| it != writes.bytes);
                        return Ok(match is_overwritten {
                            true => Author::Nobody(Origin::Host),
                            false => Author::Kernel(event, writes),
                        });
                    }
                }
                _ => {}
            }
        }
        let mut variables = self.modules.iter().flat_map(Loaded::variables);
        Ok(Author::Nobody(if HOST_MAPPED.contains(&addresses.start) {
            Origin::Host
        } else if variables.any(|(it, start)| overlap(&(start..start + it.size), addresses)) {
            Origin::Filled
        } else {
            Origin::Unwritten
        }))
    }

    /// What the last launch among some events found in memory that the host can write to unseen.
    fn next_seen(&self, addresses: &Range<u64>, events: Range<usize>) -> Option<&'a [u8]> {
        let (_, past) = self
            .history
            .launches()
            .rfind(|(event, _)| events.contains(event))?;
        kept_bytes(past, addresses).filter(|_| HOST_MAPPED.contains(&addresses.start))
    }

    /// What some bytes held, if that is known.
    pub(super) fn bytes(
        &mut self,
        addresses: &Range<u64>,
        moment: Moment,
    ) -> Result<Option<Vec<u8>>, String> {
        Ok(match self.author(addresses, moment, true)? {
            Author::Kernel(_, writes) => Some(writes.bytes),
            Author::Copy(from, moment)
                if from.end - from.start == addresses.end - addresses.start =>
            {
                self.bytes(&from, moment)?
            }
            Author::Copy(..) | Author::Nobody(Origin::Unfollowed | Origin::Unwritten) => None,
            Author::Nobody(_) => self.unchanged(addresses, moment),
        })
    }

    /// Some bytes that the host wrote last, if a launch has seen them since then.
    fn unchanged(&self, addresses: &Range<u64>, moment: Moment) -> Option<Vec<u8>> {
        let is_change =
            |it: &Event| matches!(it, Event::Host(changed, _) if overlap(changed, addresses));
        let before = self.history.events[..moment.event].iter().rev();
        let last = before
            .take_while(|it| !is_change(it))
            .find_map(Event::launch)?;
        kept_bytes(last, addresses).map(<[u8]>::to_vec)
    }

    /// The element of the same buffer that is nearest to these bytes and that a kernel wrote.
    pub(super) fn nearest(
        &mut self,
        addresses: &Range<u64>,
        moment: Moment,
    ) -> Result<Option<(String, u64, Thread)>, String> {
        let (Some(buffer), wanted) = (self.buffer(addresses.start), addresses.start) else {
            return Ok(None);
        };
        let launches = self
            .history
            .launches()
            .rev()
            .filter(|&(event, _)| event < moment.event);
        let edges = launches.flat_map(|(event, past)| {
            past.written()
                .map(move |run| (wanted.clamp(run.start, run.end - 1), event, past))
        });
        let edges = edges.filter(|&(edge, _, past)| {
            past.start.is_some() && edge.wrapping_sub(buffer.address) < buffer.bytes.len() as u64
        });
        let Some((edge, event, past)) = edges.min_by_key(|(edge, ..)| edge.abs_diff(wanted)) else {
            return Ok(None);
        };
        let writes = witness::watch(
            &*self.replay(event, past)?,
            Watch::new(edge..edge + 1, THE_END),
        );
        let found = Element::at(buffer, edge).zip(writes.last);
        Ok(found.map(|(it, ((_, lane), warp))| (it.name, past.number, warp.thread(lane))))
    }

    /// The buffer that holds a byte, as the last launch to have it saw it.
    pub(super) fn buffer(&self, address: u64) -> Option<&'a Kept> {
        self.history
            .launches()
            .rev()
            .find_map(|(_, it)| it.start.as_ref()?.memory.holding(address))
    }

    /// The tape and the entry of a block's write to device memory, in the launch that is `event`.
    pub(super) fn find(&mut self, event: usize, block: u32, write: u64) -> Option<(usize, usize)> {
        let look = |tapes: &[Rc<Tape>]| {
            let is_it = |it: &Entry| matches!(&it.event, tape::Event::Request(it) if it.writes.contains(&write));
            let mut own = tapes
                .iter()
                .enumerate()
                .filter(|(_, it)| (it.event, it.block) == (event, block));
            own.find_map(|(number, it)| Some((number, it.entries.iter().rposition(is_it)?)))
        };
        if look(&self.tapes).is_none() {
            let replay = Rc::clone(self.replays.get(&event)?);
            let (entries, has_overflowed) = witness::record(&replay, block, Aim::Before(write));
            let guesses = Guesses::new(&replay.outline(), &entries);
            self.tapes.push(Rc::new(Tape {
                replay,
                event,
                block,
                entries,
                guesses,
                is_whole: !has_overflowed,
            }));
        }
        look(&self.tapes)
    }

    fn replay(&mut self, event: usize, past: &'a Past) -> Result<Rc<Replay<'a>>, String> {
        Ok(Rc::clone(match self.replays.entry(event) {
            Slot::Occupied(known) => known.into_mut(),
            Slot::Vacant(new) => new.insert(Rc::new(Replay::new(past, self.modules)?)),
        }))
    }
}

/// Some bytes as a launch found them.
fn kept_bytes<'a>(past: &'a Past, addresses: &Range<u64>) -> Option<&'a [u8]> {
    let buffer = past.start.as_ref()?.memory.holding(addresses.start)?;
    buffer
        .bytes
        .get((addresses.start - buffer.address) as usize..(addresses.end - buffer.address) as usize)
}
