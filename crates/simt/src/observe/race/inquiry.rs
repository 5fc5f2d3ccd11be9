//! Settles the races that are harmless only if the rest of the launch bears that out: a read whose
//! value is never used, and a test before a store that always writes one value.
//!
//! A launch whose only errors are such races is undone and run as a trial, which watches those
//! reads and stores. It is then run once more, with the answer known.

use std::collections::{HashMap, HashSet};

use crate::kernel::Site;
use crate::observe::{Access, Lanes};
use crate::registers::lanes;
use crate::shape::Thread;

/// With more racing reads than this, they are not those of a few spare threads.
const MAX_READS: usize = 1 << 16;

pub(crate) enum Inquiry {
    Open,
    Trial(Doubts),
    Closed { is_harmless: bool },
}

#[derive(Default)]
pub(crate) struct Doubts {
    /// The racing reads, each with the index of its word.
    reads: HashSet<(Site, Thread, u32)>,
    stores: HashSet<Site>,
    /// Whether there is a race that no trial could excuse.
    pub(super) is_guilty: bool,
}

impl Inquiry {
    /// What is on trial, if anything is.
    pub(crate) fn doubts(&self) -> Option<&Doubts> {
        match self {
            Self::Trial(doubts) => Some(doubts),
            Self::Open | Self::Closed { .. } => None,
        }
    }

    /// The inquiry for the next run, if one is needed after a run whose cores had these `doubts`.
    pub(crate) fn next<'a>(
        &self,
        doubts: impl Iterator<Item = &'a Doubts>,
        was_cut_short: bool,
    ) -> Option<Self> {
        match self {
            Self::Open if !was_cut_short => {
                let mut all = Doubts::default();
                for doubts in doubts {
                    all.reads.extend(&doubts.reads);
                    all.stores.extend(&doubts.stores);
                    all.is_guilty |= doubts.is_guilty;
                }
                let is_empty = all.reads.is_empty() && all.stores.is_empty();
                (!is_empty && !all.is_guilty && all.reads.len() <= MAX_READS)
                    .then_some(Self::Trial(all))
            }
            Self::Trial(_) => Some(Self::Closed {
                is_harmless: !was_cut_short,
            }),
            Self::Open | Self::Closed { .. } => None,
        }
    }
}

impl Doubts {
    pub(super) fn add_read(&mut self, site: Site, thread: Thread, word: u32) {
        if self.reads.len() <= MAX_READS {
            self.reads.insert((site, thread, word));
        }
    }

    pub(super) fn add_store(&mut self, site: Site) {
        self.stores.insert(site);
    }

    /// Whether one lane's load is among the racing reads.
    pub(crate) fn has_read(&self, at: Lanes, access: &Access, lane: usize) -> bool {
        let mut words = access.bytes(lane).step_by(4).map(|offset| offset / 4);
        words.any(|word| {
            self.reads
                .contains(&(access.site, at.warp.thread(lane), word))
        })
    }
}

/// The first value that each store on trial wrote.
#[derive(Default)]
pub(super) struct StoredValues {
    first: HashMap<(Site, usize), u32>,
    pub(super) differ: bool,
}

impl StoredValues {
    pub(super) fn note(&mut self, doubts: &Doubts, at: Lanes, access: &Access) {
        if !doubts.stores.contains(&access.site) {
            return;
        }
        for (part, &row) in access.op.values.iter().enumerate() {
            for value in lanes(at.mask).map(|lane| at.registers.rows[row as usize][lane]) {
                self.differ |= *self.first.entry((access.site, part)).or_insert(value) != value;
            }
        }
    }
}
