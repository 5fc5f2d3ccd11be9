//! Runs asynchronous copies. They are done at once: a right kernel cannot tell, and
//! `observe::in_flight` reports one that could.

use diagnostic::Kind;

use super::executor::Running;
use crate::kernel::{PlaceId, Task};
use crate::observe::Observer;
use crate::registers::{LANES, Mask, lanes};

/// No bulk copy is longer: one end of it is in shared memory.
const LONGEST_BULK_COPY: u32 = 1 << 20;

impl<O: Observer> Running<'_, '_, O> {
    pub(super) fn copy(&mut self, task: &Task, mask: Mask) {
        let [store, load, load_byte] = [0, 1, 2].map(|index| task.sites[index]);
        let (to, from) = (
            self.wide_values(&task.sources),
            self.wide_values(&task.sources[2..]),
        );
        let (kernel, wanted) = (self.launch.kernel, *self.warp.row(task.sources[4]));
        let (size, data) = (kernel.access(load).size, &kernel.access(load).results);
        let reading = |lanes_of: Mask, bytes: u32| {
            lanes(lanes_of)
                .filter(|&lane| wanted[lane] >= bytes)
                .fold(0, |mask: Mask, lane| mask | 1 << lane)
        };

        let whole = reading(mask, size);
        self.access_at(load, whole, |lane| from[lane]);
        let short = mask & !whole;
        if short != 0 {
            data.iter()
                .for_each(|&row| self.warp.set_row(row, short, &[0; LANES]));
            self.executor.observer.derive(
                &mut self.block.watched,
                self.warp.lanes(short),
                &[],
                data,
            );
            for byte in 0..size - 1 {
                let further = reading(short, byte + 1);
                self.access_at(load_byte, further, |lane| {
                    from[lane].wrapping_add(byte.into())
                });
                let loaded = *self.warp.row(kernel.access(load_byte).results[0]);
                let word = &mut self.warp.registers.rows[data[byte as usize / 4] as usize];
                lanes(further).for_each(|lane| word[lane] |= loaded[lane] << (byte % 4 * 8));
            }
        }
        self.access_at(store, mask, |lane| to[lane]);
    }

    /// Shares one lane's copy among all of its warp, so that it moves whole lines as the card's does.
    pub(super) fn bulk_copy(&mut self, task: &Task, place: PlaceId, lane: usize) {
        let [store, load] = [0, 1].map(|index| task.sites[index]);
        let [to, from] = [0, 2].map(|first| self.warp.value(&task.sources[first..][..2], lane));
        let (bytes, size) = (
            self.warp.row(task.sources[4])[lane],
            self.launch.kernel.access(load).size,
        );
        if !bytes.is_multiple_of(size) {
            let message =
                || format!("a bulk copy moves {bytes} bytes, which is not a multiple of {size}");
            self.report(Kind::Misaligned, place, lane, message);
        }
        let live = self.warp.live;
        let rank = |lane: usize| (live & ((1 << lane) - 1)).count_ones();
        let pieces = bytes.min(LONGEST_BULK_COPY) / size;

        self.executor
            .observer
            .converge(&mut self.block.watched, self.warp.lanes(live));
        for first in (0..pieces).step_by(live.count_ones() as usize) {
            let mask = lanes(live)
                .take((pieces - first) as usize)
                .fold(0, |mask, lane| mask | 1 << lane);
            let offset = |lane| u64::from((first + rank(lane)) * size);
            self.access_at(load, mask, |lane| from.wrapping_add(offset(lane)));
            self.access_at(store, mask, |lane| to.wrapping_add(offset(lane)));
        }
        self.executor
            .observer
            .converge(&mut self.block.watched, self.warp.lanes(live));
    }
}
