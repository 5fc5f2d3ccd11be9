//! Finds who wrote some bytes last: in device memory by watching a replay, and in shared memory on a tape.

use std::ops::Range;

use super::tape::{Entry, Event};
use crate::history::overlap;
use crate::kernel::{Kernel, MemoryOp};
use crate::observe::{Access, Home, Lanes, Observer};
use crate::registers::lanes;
use crate::shape::WarpId;

/// Orders writes: the request's number, and then the lane.
pub(super) type Turn = (u64, usize);

/// What is known of the writes to some bytes.
#[derive(Default)]
pub(super) struct Writes {
    /// The last, if there was any, with its warp.
    pub(super) last: Option<(Turn, WarpId)>,
    pub(super) count: u64,
    /// If they end in atomics: the first of those, and how many they are.
    pub(super) atomics: Option<(Turn, u64)>,
    /// In device memory, the bytes that the last one left.
    pub(super) bytes: Vec<u8>,
}

impl Writes {
    fn add(&mut self, turn: Turn, warp: WarpId, op: &MemoryOp) {
        (self.last, self.count) = (Some((turn, warp)), self.count + 1);
        let (first, count) = self.atomics.unwrap_or((turn, 0));
        self.atomics = op.atomic().map(|_| (first, count + 1));
    }

    /// Those to shared memory on the tape of `block`. A request's number is its entry's.
    pub(super) fn on_tape(
        tape: &[Entry],
        kernel: &Kernel,
        block: u32,
        addresses: &Range<u64>,
        before: Turn,
    ) -> Self {
        let mut writes = Self::default();
        for (number, entry) in (0..=before.0).zip(tape) {
            let Event::Request(request) = &entry.event else {
                continue;
            };
            let op = kernel.access(request.site);
            for lane in lanes(if op.writes() { request.served } else { 0 }) {
                if (number, lane) < before && overlap(&request.span(op, lane), addresses) {
                    writes.add(
                        (number, lane),
                        WarpId {
                            block,
                            index: entry.warp,
                        },
                        op,
                    );
                }
            }
        }
        writes
    }
}

/// Watches some bytes of device memory, up to a turn.
pub(super) struct Watch {
    addresses: Range<u64>,
    before: Turn,
    requests: u64,
    pub(super) writes: Writes,
}

impl Watch {
    pub(super) fn new(addresses: Range<u64>, before: Turn) -> Self {
        Self {
            addresses,
            before,
            requests: 0,
            writes: Writes::default(),
        }
    }
}

impl Observer for Watch {
    type Block = ();

    fn follows_private_memory(&self, (): &()) -> bool {
        false
    }

    fn needs_only_one(&self, op: &MemoryOp, home: Home) -> bool {
        !op.writes() || !matches!(home, Home::Global(..))
    }

    fn access(&mut self, (): &mut (), at: &Lanes, access: &Access) {
        let (Home::Global(_, buffer), true) = (access.home, access.op.writes()) else {
            return;
        };
        let number = self.requests;
        self.requests += 1;
        let reaches = |bytes: Range<u32>| {
            let addresses =
                buffer.address + u64::from(bytes.start)..buffer.address + u64::from(bytes.end);
            overlap(&addresses, &self.addresses)
        };
        for lane in lanes(if reaches(access.extent()) { at.mask } else { 0 }) {
            if (number, lane) < self.before && reaches(access.bytes(lane)) {
                self.writes.add((number, lane), at.warp, access.op);
                self.writes
                    .bytes
                    .resize((self.addresses.end - self.addresses.start) as usize, 0);
                buffer.read(
                    (self.addresses.start - buffer.address) as u32,
                    &mut self.writes.bytes,
                );
            }
        }
    }

    fn objects(&self) -> bool {
        self.requests > self.before.0
    }
}
