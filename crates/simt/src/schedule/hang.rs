//! Tells a launch that can never end from one that is only slow.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use diagnostic::Kind;

use crate::exec::{Block, Executor, Stop};
use crate::observe::Observer;

/// Notices when the running blocks come back to a state that they were in before.
///
/// Hashing them is dear. So it takes a fingerprint each time that the number of passes with device
/// memory unchanged has doubled, and compares only the next few passes with that.
#[derive(Default)]
pub(crate) struct Watchdog {
    changes: u64,
    quiet_passes: u64,
    /// Of the first block, which is often enough to tell, and of them all.
    fingerprints: [u64; 2],
}

impl Watchdog {
    const PATIENCE: u64 = 4;
    const LONGEST_CYCLE: u64 = 64;

    /// Called after each pass, with the count of changes to device memory.
    pub(crate) fn sees_a_cycle<W>(&mut self, blocks: &[Block<W>], changes: u64) -> bool {
        self.quiet_passes = if changes == self.changes {
            self.quiet_passes + 1
        } else {
            1
        };
        self.changes = changes;
        let since_fingerprint = self.quiet_passes - (1 << self.quiet_passes.ilog2());
        if self.quiet_passes < Self::PATIENCE || since_fingerprint > Self::LONGEST_CYCLE {
            return false;
        }
        let fingerprint = |blocks| BuildHasherDefault::<DefaultHasher>::new().hash_one(blocks);
        if since_fingerprint == 0 {
            self.fingerprints = [&blocks[..1], blocks].map(fingerprint);
        }
        since_fingerprint > 0
            && self.fingerprints[0] == fingerprint(&blocks[..1])
            && self.fingerprints[1] == fingerprint(blocks)
    }
}

pub(crate) fn report_hang<O: Observer>(
    executor: &mut Executor<O>,
    block: &Block<O::Block>,
    running: usize,
    unstarted: usize,
) -> Stop {
    let name = &executor.launch.kernel.name;
    let message = if running > 1 && unstarted > 0 {
        format!(
            "`{name}` never ends: the {running} blocks that fit on the card all wait, so the other {unstarted} cannot start"
        )
    } else {
        format!(
            "`{name}` never ends: a loop comes back to the same state, and nothing else can change it"
        )
    };
    let groups = executor.whereabouts(block);
    let finding = executor.locate_threads(Kind::Hang, message, &groups);
    executor
        .log
        .stop(finding, groups[0].place, groups[0].first.block)
}
