//! Notes which thread of a small launch reads and writes which element.

use std::collections::{BTreeMap, BTreeSet};

use super::answer::ArrayMap;
use crate::observe::{Access, Home, Lanes, Observer};
use crate::registers::lanes;

/// A launch with more threads, or more accesses by them, is too much for one picture.
pub(super) const MAX_THREADS: u64 = 4096;
const MAX_ACCESSES: usize = 50_000;

pub(super) struct Census {
    block_threads: u32,
    /// By the buffer's address.
    maps: BTreeMap<u64, ArrayMap>,
    accesses: usize,
}

impl Census {
    pub(super) fn new(block_threads: u32) -> Self {
        Self {
            block_threads,
            maps: BTreeMap::new(),
            accesses: 0,
        }
    }

    /// Nothing if there were too many accesses.
    pub(super) fn into_maps(self) -> Option<Vec<ArrayMap>> {
        (!self.objects()).then(|| self.maps.into_values().collect())
    }
}

impl Observer for Census {
    type Block = ();

    fn follows_private_memory(&self, (): &()) -> bool {
        false
    }

    fn access(&mut self, (): &mut (), at: &Lanes, access: &Access) {
        let (Home::Global(_, buffer), false) = (access.home, self.objects()) else {
            return;
        };
        let size = buffer
            .name
            .shape()
            .map_or(access.op.size, |it| it.size(1) as u32);
        let map = self.maps.entry(buffer.address).or_insert_with(|| ArrayMap {
            name: buffer.name.text.clone(),
            elements: buffer.size.div_ceil(size),
            reads: BTreeSet::new(),
            writes: BTreeSet::new(),
        });
        let pairs = if access.op.writes() {
            &mut map.writes
        } else {
            &mut map.reads
        };
        for lane in lanes(at.mask) {
            let (thread, bytes) = (at.warp.thread(lane), access.bytes(lane));
            let elements = bytes.start / size..bytes.end.div_ceil(size);
            self.accesses += elements.len();
            pairs.extend(elements.map(|it| [thread.block * self.block_threads + thread.index, it]));
        }
    }

    fn objects(&self) -> bool {
        self.accesses > MAX_ACCESSES
    }
}
