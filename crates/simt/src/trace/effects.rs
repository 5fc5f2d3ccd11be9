//! Says what one entry of a tape did, lane by lane.

use super::answer::{Action, Effect};
use super::names::{Names, Spot, bits_of};
use super::tape::{Entry, Event, Flow, Reach, Request};
use crate::kernel::{AccessKind, End};
use crate::observe::counters::traffic::bank_conflicts;
use crate::registers::{LANES, Mask, lanes};

/// What stands for the value of an access that was refused.
const REFUSED: &str = "refused";

/// Whether it may have any.
pub(super) fn has_any(entry: &Entry, names: &Names) -> bool {
    match &entry.event {
        Event::Assigned(..) | Event::Flow(_) => true,
        Event::Request(request) => {
            let first = request.addresses[entry.mask.trailing_zeros() as usize];
            !matches!(names.spot(first), Spot::Arguments | Spot::Local(_, None))
        }
        Event::Ended => matches!(
            names.launch.kernel.segment(entry.segment).end,
            End::Barrier(_) | End::Exit
        ),
        Event::Ran | Event::Restored(_) => false,
    }
}

pub(super) fn of(entry: &Entry, names: &Names) -> Vec<Effect> {
    let (kernel, each_lane) = (names.launch.kernel, || lanes(entry.mask));
    let effect = match &entry.event {
        Event::Request(request) => return of_request(request, entry.mask, names),
        Event::Assigned(variable, _, bits) => {
            let variable = &kernel.named[*variable];
            Effect {
                names: each_lane().map(|_| variable.name.text.clone()).collect(),
                values: each_lane()
                    .map(|lane| names.held(variable, bits[lane]))
                    .collect(),
                ..Effect::bare(Action::Set(variable.function.clone()), entry.mask)
            }
        }
        Event::Flow(Flow {
            reach: Reach::Lane(sources, _),
            ..
        }) => Effect {
            values: each_lane().map(|lane| sources[lane].to_string()).collect(),
            ..Effect::bare(Action::Shuffle, entry.mask)
        },
        Event::Ended => match kernel.segment(entry.segment).end {
            End::Barrier(_) => Effect::bare(Action::Barrier, entry.mask),
            End::Exit => Effect::bare(Action::Exit, entry.mask),
            _ => return Vec::new(),
        },
        _ => return Vec::new(),
    };
    vec![effect]
}

/// An effect for each number that a lane moves. Lanes may differ in which memory they reach.
fn of_request(request: &Request, mask: Mask, names: &Names) -> Vec<Effect> {
    let op = names.launch.kernel.access(request.site);
    let mut effects: Vec<((usize, bool), Effect)> = Vec::new();
    let (mut offsets, mut in_shared) = ([0; LANES], 0);
    for lane in lanes(mask) {
        let (address, is_served) = (request.addresses[lane], request.served >> lane & 1 != 0);
        let (given, taken, spot) = (
            request.given(op, lane),
            request.taken(op, lane),
            names.spot(address),
        );
        let deeds = match (spot, op.kind) {
            (Spot::Local(_, Some(it)), AccessKind::Store) => {
                vec![(Action::Set(it.function.clone()), given)]
            }
            (Spot::Arguments | Spot::Local(..), _) => continue,
            (_, AccessKind::Load) => vec![(Action::Load, taken)],
            (_, AccessKind::Store) => vec![(Action::Store, given)],
            (_, AccessKind::Atomic(it, _)) => vec![
                (Action::Atomic(format!("{it:?}")), given),
                (Action::Found, taken),
            ],
        };
        let shared = match spot {
            Spot::Shared(offset) if is_served => Some(offset),
            _ => None,
        };
        (offsets[lane], in_shared) = (
            shared.unwrap_or(0),
            in_shared | Mask::from(shared.is_some()) << lane,
        );
        for (index, part) in names.parts(op, address).into_iter().enumerate() {
            for (action, bytes) in deeds.iter().filter(|(_, bytes)| !bytes.is_empty()) {
                let key = (index, shared.is_some());
                let known = effects
                    .iter()
                    .position(|(other, it)| (*other, &it.action) == (key, action));
                let known = known.unwrap_or_else(|| {
                    effects.push((key, Effect::bare(action.clone(), 0)));
                    effects.len() - 1
                });
                let effect = &mut effects[known].1;
                effect.lanes |= 1 << lane;
                effect.names.push(part.name.clone());
                effect
                    .offsets
                    .extend(shared.map(|it| it + part.bytes.start as u32));
                effect.values.push(match is_served {
                    true => names.text(&part.scalar, &bytes[part.bytes.clone()]),
                    false => REFUSED.to_owned(),
                });
            }
        }
    }
    if let Some((_, first)) = effects.iter_mut().find(|(_, it)| !it.offsets.is_empty()) {
        first.passes = 1 + bank_conflicts(&offsets, in_shared, op.size);
    }
    effects.into_iter().map(|(_, effect)| effect).collect()
}

/// What an entry left in shared memory, by offset.
pub(super) fn in_shared(entry: &Entry, names: &Names) -> Vec<(u32, String)> {
    let Event::Request(request) = &entry.event else {
        return Vec::new();
    };
    let (op, mut left) = (names.launch.kernel.access(request.site), Vec::new());
    for lane in lanes(if op.writes() { request.served } else { 0 }) {
        let address = request.addresses[lane];
        let Spot::Shared(offset) = names.spot(address) else {
            continue;
        };
        let (given, old) = (request.given(op, lane), request.taken(op, lane));
        let bytes = match op.kind {
            AccessKind::Atomic(..) if old.is_empty() => None,
            AccessKind::Atomic(_, atomic) => {
                let expected = request.given[request.taken.len()..].iter().rev();
                let expected = expected.fold(0, |high: u64, row| high << 32 | u64::from(row[lane]));
                Some(
                    (atomic.in_shared)(bits_of(&old), bits_of(&given), expected)
                        .to_le_bytes()
                        .to_vec(),
                )
            }
            _ => Some(given),
        };
        left.extend(names.parts(op, address).into_iter().map(|part| {
            let text = bytes
                .as_ref()
                .map(|it| names.text(&part.scalar, &it[part.bytes.clone()]));
            (
                offset + part.bytes.start as u32,
                text.unwrap_or_else(|| "?".to_owned()),
            )
        }));
    }
    left
}

impl Effect {
    fn bare(action: Action, lanes: Mask) -> Self {
        Self {
            action,
            lanes,
            names: Vec::new(),
            values: Vec::new(),
            offsets: Vec::new(),
            passes: 0,
        }
    }
}
