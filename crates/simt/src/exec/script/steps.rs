//! Lists a script's work on the data.

use crate::alu;
use crate::exec::route::{Route, Shortcut};
use crate::kernel::{Compute, Site};
use crate::observe::{Home, Pattern, Runs, Spread};
use crate::registers::{ALL_LANES, Class, Mask, Registers, Row, Slot};

#[derive(Default)]
pub(super) struct Steps<'a> {
    pub(super) list: Vec<Step<'a>>,
    pub(super) rows: Vec<Row>,
    pub(super) targets: Vec<Target<'a>>,
    pub(super) known_accesses: usize,
    /// What each of the shortcuts stands for, in order. None goes past `reach` bytes.
    pub(super) shortened: Vec<Request>,
    pub(super) reach: u32,
    /// Whether the observer has heard of every one.
    pub(super) is_heard: bool,
}

pub(super) enum Step<'a> {
    Compute(&'a Compute, Mask),
    /// The commonest arithmetic, on floats in every lane: the result's row, and the three operands'.
    MultiplyAdd([Slot; 4]),
    /// Gives some lanes of a row their values in the list's row of this number.
    SetRow(Slot, Mask, u32),
    SetPredicate(Slot, Mask, Mask),
    /// An access whose addresses are not known, and one whose are.
    Reach(Site, Mask),
    Access(Request),
    /// The rest are shortcuts between a row and shared memory. These two name a target and a first word.
    Load(Slot, u32, u32),
    Store(Slot, u32, u32),
    /// These give each run of so many lanes one word, or the words from one on.
    Broadcast16(Slot, [u32; 2]),
    Broadcast8(Slot, [u32; 4]),
    Copy16(Slot, [u32; 2]),
    Copy8(Slot, [u32; 4]),
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) site: Site,
    /// The number of its target, and its lowest offset there.
    pub(super) target: u32,
    pub(super) lowest: u32,
}

/// Shared or read-only memory, and how a request is spread over it. Many requests have the same.
pub(super) struct Target<'a> {
    pub(super) spread: Spread,
    pub(super) home: Home<'a>,
}

impl<'a> Steps<'a> {
    pub(super) fn compute(&mut self, compute: &'a Compute, mask: Mask) {
        let ([to, ..], [a, b, c, _]) = (compute.slots.destinations, compute.slots.sources);
        let is_common = compute.operation == alu::MULTIPLY_ADD && mask == ALL_LANES;
        self.list.push(if is_common {
            Step::MultiplyAdd([to, a, b, c])
        } else {
            Step::Compute(compute, mask)
        });
    }

    /// Gives some lanes of a row or a predicate what they have in `values`.
    pub(super) fn set(&mut self, class: Class, slot: Slot, mask: Mask, values: &Registers) {
        self.list.push(if class == Class::Predicate {
            Step::SetPredicate(slot, mask, values.predicates[slot as usize])
        } else {
            self.rows.push(values.rows[slot as usize]);
            Step::SetRow(slot, mask, self.rows.len() as u32 - 1)
        });
    }

    pub(super) fn reach(&mut self, site: Site, mask: Mask) {
        self.list.push(Step::Reach(site, mask));
    }

    pub(super) fn access(&mut self, site: Site, route: Route<'a>, lowest: u32) {
        self.known_accesses += 1;
        let (home, spread) = (route.home, &route.spread);
        let is_same =
            |it: &Target| it.spread == *spread && std::ptr::eq(it.home.name(), home.name());
        let target = self.targets.iter().position(is_same).unwrap_or_else(|| {
            let spread = spread.clone();
            self.targets.push(Target { spread, home });
            self.targets.len() - 1
        }) as u32;
        let request = Request {
            site,
            target,
            lowest,
        };
        let words @ [first, _, middle, _] = spread.run_steps.map(|it| (lowest + it) / 4);
        let step = match route.shortcut {
            None | Some((Shortcut::LoadBuffer, _)) => return self.list.push(Step::Access(request)),
            Some((Shortcut::StoreShared, row)) => Step::Store(row, target, lowest / 4),
            Some((Shortcut::LoadShared, row)) => match (spread.pattern, spread.runs) {
                _ if spread.mask != ALL_LANES => Step::Load(row, target, lowest / 4),
                (Pattern::Uniform, _) | (_, Runs::Uniform16) => {
                    Step::Broadcast16(row, [first, middle])
                }
                (Pattern::Consecutive, _) | (_, Runs::Consecutive16) => {
                    Step::Copy16(row, [first, middle])
                }
                (_, Runs::Uniform8) => Step::Broadcast8(row, words),
                (_, Runs::Consecutive8) => Step::Copy8(row, words),
                (_, Runs::None) => Step::Load(row, target, lowest / 4),
            },
        };
        self.list.push(step);
        self.shortened.push(request);
        self.reach = self.reach.max(lowest + spread.reach);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.list[..])
            + size_of_val(&self.rows[..])
            + size_of_val(&self.targets[..])
            + size_of_val(&self.shortened[..])
    }
}

impl Step<'_> {
    pub(super) fn is_shortcut(&self) -> bool {
        matches!(
            self,
            Self::Load(..)
                | Self::Store(..)
                | Self::Broadcast16(..)
                | Self::Broadcast8(..)
                | Self::Copy16(..)
                | Self::Copy8(..)
        )
    }
}
