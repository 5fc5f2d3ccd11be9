//! What one request costs: its sectors in global memory, and its bank conflicts in shared memory.

use crate::observe::access::Sectors;
use crate::observe::{Access, Pattern};
use crate::registers::{LANES, Mask, Row, lanes};

/// Global memory moves in pieces of this size.
pub(super) const SECTOR_BYTES: u32 = 32;

const BANKS: usize = 32;

/// The sectors that a request touches, and its distinct bytes.
pub(super) fn sectors_and_bytes(access: &Access) -> (u32, u32) {
    if let Some(span) = access.span() {
        return (
            span.end.div_ceil(SECTOR_BYTES) - span.start / SECTOR_BYTES,
            span.end - span.start,
        );
    }
    let (known, phase) = (&access.spread.sectors, access.lowest % SECTOR_BYTES);
    let sectors = known.get().filter(|sectors| sectors.phase == phase);
    let sectors = sectors.unwrap_or_else(|| scattered_sectors(access, phase));
    known.set(Some(sectors));
    (sectors.count, sectors.bytes)
}

fn scattered_sectors(access: &Access, phase: u32) -> Sectors {
    let mut offsets = [0; LANES];
    let count = lanes(access.spread.mask)
        .zip(&mut offsets)
        .map(|(lane, slot)| *slot = access.offsets[lane])
        .count();
    let offsets = &mut offsets[..count];
    offsets.sort_unstable();
    // An access is aligned to its size, so two are either the same or apart, and none spans sectors.
    let distinct = |unit: u32| {
        1 + offsets
            .windows(2)
            .filter(|pair| pair[0] / unit != pair[1] / unit)
            .count() as u32
    };
    Sectors {
        phase,
        count: distinct(SECTOR_BYTES),
        bytes: distinct(1) * access.op.size,
    }
}

/// The [`bank_conflicts`] of a request. Moving it by whole words only turns the banks round.
#[inline]
pub(crate) fn conflicts(access: &Access) -> u32 {
    let (spread, size) = (access.spread, access.op.size);
    if spread.pattern != Pattern::Scattered {
        return 0;
    }
    let known = spread.conflicts.get().filter(|_| size >= 4);
    let count = known.unwrap_or_else(|| bank_conflicts(access.offsets, spread.mask, size));
    spread.conflicts.set(Some(count));
    count
}

/// The passes that a request takes beyond the fewest that its size allows.
///
/// A pass moves one word from each bank. So 8-byte accesses go half a warp at a time and 16-byte
/// ones a quarter, unless neighbouring lanes share addresses, when twice as many lanes go together.
pub(crate) fn bank_conflicts(offsets: &Row, mask: Mask, size: u32) -> u32 {
    let shares_with = |distance: usize| {
        lanes(mask).all(|lane| {
            mask >> (lane ^ distance) & 1 == 0 || offsets[lane] == offsets[lane ^ distance]
        })
    };
    let mut together = LANES / size.div_ceil(4) as usize;
    if together < LANES && (shares_with(1) || shares_with(2)) {
        together *= 2;
    }
    let groups = (0..LANES)
        .step_by(together)
        .map(|first| mask & (Mask::MAX >> (LANES - together)) << first);
    groups
        .map(|group| passes(offsets, group).saturating_sub(1))
        .sum()
}

/// The most distinct words that the lanes want from one bank. Their first words decide that.
fn passes(offsets: &Row, mask: Mask) -> u32 {
    // For each bank, the lanes that were the first to want one of its words.
    let mut firsts: [Mask; BANKS] = [0; BANKS];
    for lane in lanes(mask) {
        let word = offsets[lane] / 4;
        let bank = &mut firsts[word as usize % BANKS];
        if lanes(*bank).all(|other| offsets[other] / 4 != word) {
            *bank |= 1 << lane;
        }
    }
    firsts.into_iter().map(Mask::count_ones).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::registers::ALL_LANES;

    #[test]
    fn conflicts_follow_the_stride() {
        let conflicts = |stride: u32, size| {
            bank_conflicts(
                &std::array::from_fn(|lane| lane as u32 * stride),
                ALL_LANES,
                size,
            )
        };
        assert_eq!(
            [0, 4, 8, 12, 128, 132].map(|stride| conflicts(stride, 4)),
            [0, 0, 1, 0, 31, 0]
        );
        assert_eq!([1, 2].map(|stride| conflicts(stride, 1)), [0, 0]);
        assert_eq!([8, 16].map(|stride| conflicts(stride, 8)), [0, 2]);
        assert_eq!([16, 32].map(|stride| conflicts(stride, 16)), [0, 4]);
    }
}
