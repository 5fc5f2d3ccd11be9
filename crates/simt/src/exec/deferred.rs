//! Atomics that wait for the end of the launch, so that blocks which only add to a sum or a histogram
//! can run on different cores.
//!
//! Memory ends up just as if the blocks had run in order, provided that nothing else touches those
//! buffers meanwhile. [`Footprint`](crate::observe::footprint::Footprint) sees to that.

use ptx::{AtomicOp, Ordering, Scope};

use super::transfer;
use super::warp::Warp;
use crate::alu::Update;
use crate::kernel::AccessKind;
use crate::memory::{Memory, PerBuffer, zeroed};
use crate::observe::{Access, Home};
use crate::registers::lanes;

/// The largest buffer that a core keeps totals for.
const MAX_TOTALLED_BYTES: u32 = 16 << 20;

/// The most updates that a core queues.
const MAX_QUEUED: usize = 1 << 21;

/// One core's updates.
#[derive(Default)]
pub(crate) struct Deferred {
    /// Those whose order makes no difference, joined into one for each word.
    totals: PerBuffer<Totals>,
    /// The others, such as additions of floats, in the order in which they were made.
    queue: Vec<Queued>,
}

struct Totals {
    size: u32,
    apply: Update,
    /// For each word: its operand, and 1 once it has one.
    operands: Vec<[u64; 2]>,
    /// The words that have one.
    words: Vec<u32>,
}

struct Queued {
    block: u32,
    region: u32,
    offset: u32,
    size: u32,
    operand: u64,
    apply: Update,
}

impl Deferred {
    /// Takes an atomic whose result nothing reads, unless it cannot wait.
    #[inline(never)]
    pub(super) fn take(&mut self, warp: &Warp, access: &Access) -> bool {
        let (op, Home::Global(region, buffer)) = (access.op, access.home) else {
            return false;
        };
        let AccessKind::Atomic(name, atomic) = op.kind else {
            return false;
        };
        let may_be_a_lock = matches!(name, AtomicOp::Exch | AtomicOp::Cas);
        if may_be_a_lock || op.ordering != Ordering::Relaxed || op.scope == Scope::Block {
            return false;
        }
        let (size, apply) = (op.size, atomic.in_global);
        let updates = lanes(access.spread.mask)
            .map(|lane| (access.offsets[lane], warp.value(&op.values, lane)));
        if atomic.form.commutes() && buffer.size <= MAX_TOTALLED_BYTES {
            let totals = self.totals.entry(region, || Totals {
                size,
                apply,
                operands: zeroed(buffer.size as usize / 4),
                words: Vec::new(),
            });
            updates.for_each(|(offset, operand)| totals.add(offset / 4, operand));
        } else if self.queue.len() < MAX_QUEUED {
            self.queue.extend(updates.map(|(offset, operand)| Queued {
                block: warp.id.block,
                region,
                offset,
                size,
                operand,
                apply,
            }));
        } else {
            return false;
        }
        true
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.queue.is_empty() && self.totals.iter().next().is_none()
    }

    /// Makes the updates of all the cores.
    pub(crate) fn carry_out(cores: impl Iterator<Item = Self>, memory: &Memory) {
        let update = |region, place, apply, operand| {
            if let Some(buffer) = memory.buffer_in(region) {
                transfer::update_one(&mut &*buffer.words, place, apply, [operand, 0]);
            }
        };
        let mut queue = Vec::new();
        for core in cores {
            for (region, totals) in core.totals.iter() {
                for &word in &totals.words {
                    let [operand, _] = totals.operands[word as usize];
                    update(region, (4 * word, totals.size), totals.apply, operand);
                }
            }
            queue.extend(core.queue);
        }
        queue.sort_by_key(|it| it.block);
        for it in queue {
            update(it.region, (it.offset, it.size), it.apply, it.operand);
        }
    }
}

impl Totals {
    #[inline]
    fn add(&mut self, word: u32, operand: u64) {
        match &mut self.operands[word as usize] {
            [total, 1] => *total = (self.apply)(*total, operand, 0),
            new => {
                *new = [operand, 1];
                self.words.push(word);
            }
        }
    }
}
