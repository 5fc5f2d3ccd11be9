//! Reads a tape forwards, and cuts one warp's part of it into lines and the rounds of loops.

use std::collections::{BTreeMap, HashSet};
use std::ops::{Range, RangeInclusive};

use diagnostic::Thread;

use super::answer::{Action, LookUp, Step, WarpTrace};
use super::fold::{self, Item, Round};
use super::names::{Guesses, Names};
use super::recorder::Aim;
use super::tape::{Entry, Event};
use super::{effects, witness};
use crate::history::Replay;
use crate::kernel::{End, Kernel, SegmentId};
use crate::registers::LANES;

/// The most steps of a trace, and the most effects of a step.
const MAX_STEPS: usize = 1000;
const MAX_EFFECTS: usize = 48;

/// A step, as the entries from its first to its last. Other warps' may lie among them.
type Stretch = Range<usize>;

/// Traces the warp of `thread`. If it `draws`, each step also brings a page's tables up to date.
pub(super) fn follow(replay: &Replay, thread: Thread, draws: bool, look_up: LookUp) -> WarpTrace {
    let warp = thread.index as usize / LANES;
    let (tape, is_cut_short) = witness::record(replay, thread.block, Aim::Path(warp));
    let guesses = Guesses::new(&replay.outline(), &tape);
    let names = Names::new(replay.outline(), &guesses);
    let mut items = Cutter::new(&replay.kernel).cut(&tape, warp, &names);
    fold::fold(&mut items, MAX_STEPS);

    let mut told = 0;
    let items = fold::map(items, &mut |stretch: Stretch| {
        let effects = |entries: &mut dyn Iterator<Item = &Entry>| {
            entries
                .filter(|it| it.warp == warp)
                .flat_map(|it| effects::of(it, &names))
                .collect::<Vec<_>>()
        };
        let (first, from) = (&tape[stretch.start], if draws { told } else { stretch.end });
        let line = &replay.kernel.place(first.place).line;
        let mut unseen = effects(&mut latest(&tape[from.min(stretch.start)..stretch.start]));
        unseen.retain(|it| matches!(it.action, Action::Set(_)));
        let shared: BTreeMap<_, _> = latest(&tape[from..stretch.end])
            .flat_map(|it| effects::in_shared(it, &names))
            .collect();
        told = stretch.end;
        let own = tape[stretch].iter().filter(|it| it.warp == warp);
        Step {
            place: look_up(&line.file, line.number),
            lanes: first.path,
            time: first.time,
            effects: own
                .flat_map(|it| effects::of(it, &names))
                .take(MAX_EFFECTS)
                .collect(),
            unseen,
            shared: shared.into_iter().collect(),
        }
    });
    let lanes = tape
        .iter()
        .find(|it| it.warp == warp)
        .map_or(0, |it| it.path);
    WarpTrace {
        thread,
        lanes,
        items,
        is_cut_short,
    }
}

/// The entries that write something, less those that a later one writes over in just the same places.
fn latest(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    let mut seen = HashSet::new();
    let kept = entries.iter().rev().filter(|entry| match &entry.event {
        Event::Assigned(variable, ..) => seen.insert((entry.mask, *variable, None)),
        Event::Request(it) if !it.given.is_empty() => {
            seen.insert((entry.mask, it.site as usize, Some(&it.addresses)))
        }
        _ => false,
    });
    kept.collect::<Vec<_>>().into_iter().rev()
}

/// Builds the tree of steps and loops.
struct Cutter<'a> {
    kernel: &'a Kernel,
    /// The segments of each loop, outer ones first.
    loops: Vec<RangeInclusive<SegmentId>>,
    /// The loops that the warp is in, each with its finished rounds and the items before it.
    open: Vec<OpenLoop>,
    items: Vec<Item<Stretch>>,
}

struct OpenLoop {
    segments: RangeInclusive<SegmentId>,
    rounds: Vec<Round<Stretch>>,
    before: Vec<Item<Stretch>>,
}

impl<'a> Cutter<'a> {
    fn new(kernel: &'a Kernel) -> Self {
        let mut loops: Vec<_> = kernel.loops().collect();
        loops.sort_by_key(|it| *it.start());
        Self {
            kernel,
            loops,
            open: Vec::new(),
            items: Vec::new(),
        }
    }

    fn cut(mut self, tape: &[Entry], warp: usize, names: &Names) -> Vec<Item<Stretch>> {
        let (mut last, mut segment) = (None, None);
        for (index, entry) in tape.iter().enumerate().filter(|(_, it)| it.warp == warp) {
            if segment.replace(entry.segment) != Some(entry.segment) {
                self.move_to(entry.segment);
            }
            let line = &self.kernel.place(entry.place).line;
            match (&entry.event, &self.kernel.segment(entry.segment).end) {
                (Event::Ended, End::Repeat { .. }) => self.end_round(),
                (Event::Ended, End::Jump) => {}
                _ if line.number == 0 => {}
                _ => {
                    let is_same = last.replace((line, entry.path)) == Some((line, entry.path));
                    match self.items.last_mut() {
                        Some(Item::Step(stretch)) if is_same => stretch.end = index + 1,
                        // A loop's test is on the line that the round before it ended with.
                        _ if is_same && !effects::has_any(entry, names) => {}
                        _ => self.items.push(Item::Step(index..index + 1)),
                    }
                }
            }
        }
        while self.close_loop() {}
        self.items
    }

    fn move_to(&mut self, segment: SegmentId) {
        // Subroutines come before the kernel's own code, and a call does not leave the caller's loop.
        let is_call = |it: &OpenLoop| {
            segment < self.kernel.entry && *it.segments.start() >= self.kernel.entry
        };
        let staying = self
            .open
            .iter()
            .take_while(|it| it.segments.contains(&segment) || is_call(it))
            .count();
        while self.open.len() > staying && self.close_loop() {}
        for segments in self.loops.iter().filter(|it| it.contains(&segment)) {
            if self.open.iter().all(|it| it.segments != *segments) {
                let (segments, before) = (segments.clone(), std::mem::take(&mut self.items));
                self.open.push(OpenLoop {
                    segments,
                    rounds: Vec::new(),
                    before,
                });
            }
        }
    }

    fn end_round(&mut self) {
        if let Some(OpenLoop { rounds, .. }) =
            self.open.last_mut().filter(|_| !self.items.is_empty())
        {
            rounds.push(Round {
                number: rounds.len() + 1,
                items: std::mem::take(&mut self.items),
            });
        }
    }

    /// Tells whether there was one. A last test that does nothing else is no round.
    fn close_loop(&mut self) -> bool {
        let test = (self.items.len() == 1).then(|| self.items.pop()).flatten();
        self.end_round();
        let Some(OpenLoop { rounds, before, .. }) = self.open.pop() else {
            self.items.extend(test);
            return false;
        };
        let count = rounds.len();
        self.items = before;
        self.items.extend(
            (count > 0)
                .then_some(Item::Loop(rounds, count))
                .into_iter()
                .chain(test),
        );
        true
    }
}
