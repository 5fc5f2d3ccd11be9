//! Keeps a core's scripts, and decides when one is worth writing.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use super::known::{Known, Notes};
use super::phase::Phase;
use super::write::{Draft, Writer};
use super::{Number, Script};
use crate::exec::Launch;
use crate::exec::warp::{Path, Warp};
use crate::kernel::SegmentId;
use crate::observe::Observer;
use crate::registers::Slot;

/// The instructions that must run to pay for each operation that a writer looks at. So a small launch
/// writes none, and writing is never more than a small part of a large one. The tests pay less, so
/// that their launches can be short.
const PRICE: u64 = if cfg!(test) { 64 } else { 512 };

/// The most scripts for one warp at one segment, which differ in their premises.
const MOST_VERSIONS: usize = 16;

/// No more are written once they take this many bytes.
const CAPACITY: usize = 8 << 20;

/// These stand for a number where no script has been tried, and where none is of use.
const UNTRIED: Number = Number::MAX;
const USELESS: Number = Number::MAX - 1;

pub(crate) struct Shelf<'a> {
    /// By segment and then by warp, the version to try first. It is empty until one is written.
    likeliest: Vec<Number>,
    warps: usize,
    scripts: Vec<Script<'a>>,
    /// The versions for each segment that follows a barrier.
    phases: Vec<Vec<Phase>>,
    /// The count of instructions from which the next may be written.
    due: u64,
    bytes: usize,
    /// For each segment, the rows that have had too many values there.
    ruled_out: HashMap<SegmentId, HashSet<Slot>>,
    notes: Notes,
}

impl<'a> Shelf<'a> {
    /// One on which nothing is ever written.
    pub(crate) fn closed() -> Self {
        Self {
            likeliest: Vec::new(),
            warps: 0,
            scripts: Vec::new(),
            phases: Vec::new(),
            due: u64::MAX,
            bytes: 0,
            ruled_out: HashMap::new(),
            notes: Notes::default(),
        }
    }

    /// Only for an observer that can do with [`Observer::visit`] in place of hearing of each segment.
    pub(crate) fn open(launch: &Launch) -> Self {
        let (kernel, warps) = (launch.kernel, launch.warps());
        Self {
            warps,
            due: PRICE * (kernel.registers.rows + kernel.segments.len() * warps / 32) as u64,
            ..Self::closed()
        }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.scripts.is_empty()
    }

    #[inline(always)]
    fn place(&self, warp: &Warp, segment: SegmentId) -> usize {
        segment as usize * self.warps + warp.id.index
    }

    /// The script for a warp whose lanes are all at `segment`.
    #[inline(always)]
    pub(super) fn find(&self, warp: &Warp, segment: SegmentId) -> Option<Number> {
        let first = *self.likeliest.get(self.place(warp, segment))?;
        let mut number = first;
        loop {
            let script = self.scripts.get(number as usize)?;
            if script.applies_to(&warp.registers) {
                return Some(number);
            }
            number = Some(script.next).filter(|&next| next != first)?;
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, number: Number) -> &Script<'a> {
        &self.scripts[number as usize]
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, number: Number) -> &mut Script<'a> {
        &mut self.scripts[number as usize]
    }

    /// Has [`Self::find`] begin with the version after the one that it found.
    #[inline(always)]
    pub(super) fn expect_next(&mut self, warp: &Warp, segment: SegmentId, found: Number) {
        let (place, next) = (self.place(warp, segment), self.get(found).next);
        if next != found {
            self.likeliest[place] = next;
        }
    }

    /// The version of the phase for a block whose threads are all at `segment`.
    #[inline(always)]
    pub(super) fn find_phase(&mut self, warps: &[Warp], segment: SegmentId) -> Option<usize> {
        let phases = &self.phases[segment as usize];
        for (version, phase) in phases.iter().enumerate() {
            if phase.applies_to(&self.scripts, warps) {
                return Some(version);
            }
        }
        let version = Some(phases.len()).filter(|&it| it < MOST_VERSIONS)?;
        let numbers = warps.iter().map(|warp| self.find(warp, segment));
        let phase = Phase::of(&self.scripts, numbers)?;
        self.phases[segment as usize].push(phase);
        Some(version)
    }

    #[inline(always)]
    pub(super) fn phase(&self, segment: SegmentId, version: usize) -> &Phase {
        &self.phases[segment as usize][version]
    }

    /// Whether to write the script that was not found, once so many instructions have run.
    #[inline(always)]
    pub(super) fn is_due(&self, warp: &Warp, segment: SegmentId, instructions: u64) -> bool {
        instructions >= self.due && self.likeliest.get(self.place(warp, segment)) != Some(&USELESS)
    }

    #[cold]
    pub(super) fn add<O: Observer>(
        &mut self,
        launch: &'a Launch<'a>,
        observer: (&O, &O::Block),
        warp: &Warp,
        segment: SegmentId,
    ) {
        if self.likeliest.is_empty() {
            let segments = launch.kernel.segments.len();
            self.likeliest = vec![UNTRIED; segments * self.warps];
            self.phases.resize_with(segments, Vec::new);
        }
        let place = self.place(warp, segment);
        let is_first = self.likeliest[place] == UNTRIED;
        let mut write = |may_assume| self.write(launch, observer, (warp, segment), may_assume);
        let mut script = write(true);
        // Premises call for versions, so they must settle a branch or an address.
        if let Some(assuming) = script
            .as_ref()
            .filter(|it| is_first && !it.premises.is_empty())
        {
            let plain = write(false).filter(|it| it.settled() == assuming.settled());
            script = plain.or(script);
        }
        let Some(script) = script.filter(Script::saves_work) else {
            return self.likeliest[place] = USELESS;
        };
        let (versions, number) = (
            self.ring(self.likeliest[place]),
            self.scripts.len() as Number,
        );
        if versions.len() == MOST_VERSIONS {
            self.likeliest[place] = UNTRIED;
            return self.give_up(segment, &versions);
        }
        if let Some(&last) = versions.last() {
            self.scripts[last as usize].next = number;
        }
        self.likeliest[place] = versions.first().copied().unwrap_or(number);
        self.bytes += script.bytes();
        let next = self.likeliest[place];
        self.scripts.push(Script { next, ..script });
        if self.bytes > CAPACITY {
            self.due = u64::MAX;
        }
    }

    /// All the versions, from `first` on.
    fn ring(&self, first: Number) -> Vec<Number> {
        let next = |&it: &Number| Some(self.scripts[it as usize].next).filter(|&it| it != first);
        successors((first != UNTRIED).then_some(first), next).collect()
    }

    /// Drops the versions, and rules out the premises in which they differ most.
    fn give_up(&mut self, segment: SegmentId, versions: &[Number]) {
        self.phases[segment as usize].clear();
        let mut values: HashMap<Slot, HashSet<u32>> = HashMap::new();
        for &number in versions {
            let script = std::mem::take(&mut self.scripts[number as usize]);
            self.bytes -= script.bytes() - size_of::<Script>();
            for (slot, value) in script.premises {
                values.entry(slot).or_default().insert(value);
            }
        }
        let most = values.values().map(HashSet::len).max();
        values.retain(|_, values| Some(values.len()) == most);
        let ruled_out = self.ruled_out.entry(segment).or_default();
        ruled_out.extend(values.into_keys());
    }

    fn write<O: Observer>(
        &mut self,
        launch: &'a Launch<'a>,
        observer: (&O, &O::Block),
        (warp, segment): (&Warp, SegmentId),
        may_assume: bool,
    ) -> Option<Script<'a>> {
        let ruled_out = may_assume.then(|| &*self.ruled_out.entry(segment).or_default());
        let (registers, mask) = ((&launch.kernel.registers, &warp.registers), warp.threads);
        let mut most_segments = usize::MAX;
        while most_segments > 0 {
            let known = Known::new(registers, ruled_out, &mut self.notes);
            let writer = Writer::new(launch, observer, known, Path { segment, mask });
            let (draft, effort) = writer.write(most_segments);
            self.due += PRICE * effort;
            match draft {
                Draft::Whole(script) => return Some(script),
                Draft::Spoiled(segments) => most_segments = segments,
            }
        }
        None
    }
}
