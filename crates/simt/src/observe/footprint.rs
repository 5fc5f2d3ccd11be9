//! Notes which words of device memory one core's blocks touch, to tell afterwards whether the cores
//! really were independent.

use super::touches::set_bits;
use super::{Access, Home, Lanes, Observer};
use crate::memory::PerBuffer;

/// The words that one core has read and written.
#[derive(Default)]
pub(crate) struct Footprint {
    buffers: PerBuffer<Touched>,
    /// Whether a block used an atomic or a flag, which it would not if it stood alone.
    communicates: bool,
}

/// A bit for each word of a buffer. A list is empty until one of its bits is set.
#[derive(Default)]
struct Touched {
    read: Vec<u64>,
    written: Vec<u64>,
}

impl Footprint {
    /// Whether this core wrote a word that the other read or wrote.
    pub(crate) fn disturbs(&self, other: &Self) -> bool {
        let meet = |ours: &[u64], theirs: &[u64]| ours.iter().zip(theirs).any(|(a, b)| a & b != 0);
        self.buffers.iter().any(|(region, ours)| {
            let mut same = other.buffers.iter().filter(|(other, _)| *other == region);
            same.any(|(_, theirs)| {
                meet(&ours.written, &theirs.read) || meet(&ours.written, &theirs.written)
            })
        })
    }
}

impl Observer for Footprint {
    type Block = ();

    fn follows_private_memory(&self, (): &()) -> bool {
        false
    }

    fn access(&mut self, (): &mut (), lanes: Lanes, access: &Access) {
        let Home::Global(region, buffer) = access.home else {
            return;
        };
        self.communicates |= access.op.is_strong();
        let touched = self.buffers.entry(region, Touched::default);
        let bits = if access.op.writes() {
            &mut touched.written
        } else {
            &mut touched.read
        };
        if bits.is_empty() {
            *bits = vec![0; buffer.words.len().div_ceil(64)];
        }
        access.each_range(lanes.mask, |bytes| {
            set_bits(bits, bytes.start / 4..bytes.end.div_ceil(4));
        });
    }

    fn objects(&self) -> bool {
        self.communicates
    }
}
