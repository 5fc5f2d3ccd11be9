//! Finds the buffer or array that an address points into.

use super::Launch;
use crate::kernel::MemoryOp;
use crate::memory::address;
use crate::observe::Home;

/// The buffer or array that an address belongs to.
#[derive(Clone, Copy)]
pub(crate) struct Area<'a> {
    pub(crate) home: Home<'a>,
    /// The address of its first byte, and that byte's offset in its memory.
    pub(crate) base: u64,
    pub(crate) start: u32,
    pub(crate) size: u32,
}

impl<'a> Area<'a> {
    /// The thread has this many words of local memory, which grow as its calls go deeper.
    #[inline(always)]
    pub(crate) fn of(launch: &Launch<'a>, local_words: usize, address: u64) -> Option<Area<'a>> {
        let region = address::region(address);
        let base = address::base(region);
        Some(match region {
            address::SHARED => {
                let index = address::shared_array(address)?;
                let array = launch.kernel.shared.get(index)?;
                Area {
                    home: Home::Shared(array),
                    base: address::generic_shared(address::of_shared_array(index)),
                    start: array.offset,
                    size: array.size.unwrap_or(launch.shape.shared_bytes),
                }
            }
            address::ARGUMENTS => Area {
                home: Home::ReadOnly(launch.arguments),
                base,
                start: 0,
                size: launch.arguments.size,
            },
            address::FIRST_LOCAL..address::FIRST_BUFFER => {
                let local = launch
                    .kernel
                    .locals
                    .get((region - address::FIRST_LOCAL) as usize)?;
                let (frame_bytes, depth) = (
                    u64::from(launch.kernel.local_bytes),
                    address::depth(address),
                );
                let depth = if depth * frame_bytes < 4 * local_words as u64 {
                    depth
                } else {
                    0
                };
                Area {
                    home: Home::Local(local),
                    base: base + depth * address::DEPTH_STRIDE,
                    start: (depth * frame_bytes) as u32 + local.offset,
                    size: local.size?,
                }
            }
            _ => {
                let buffer = launch.memory.buffer(address)?;
                let home = if buffer.is_constant {
                    Home::ReadOnly(buffer)
                } else {
                    Home::Global(launch.memory.region(address), buffer)
                };
                Area {
                    home,
                    base: buffer.address,
                    start: 0,
                    size: buffer.size,
                }
            }
        })
    }

    /// Whether nothing is wrong with an access at `address`.
    pub(crate) fn serves(&self, address: u64, op: &MemoryOp) -> bool {
        self.holds(address, op.size) && self.takes(op) && self.aligns(address, op)
    }

    pub(crate) fn holds(&self, address: u64, size: u32) -> bool {
        let last = u64::from(self.size).checked_sub(size.into());
        last.is_some_and(|last| address.wrapping_sub(self.base) <= last)
    }

    /// Whether the address suits the access, and so does the offset that the area really has.
    pub(crate) fn aligns(&self, address: u64, op: &MemoryOp) -> bool {
        address as u32 & (op.size - 1) | self.offset(address) & (op.part_size - 1) == 0
    }

    /// Whether its kind of memory can do this kind of access.
    pub(crate) fn takes(&self, op: &MemoryOp) -> bool {
        match self.home {
            Home::ReadOnly(_) => !op.writes(),
            Home::Local(_) => op.atomic().is_none(),
            Home::Global(..) | Home::Shared(_) => true,
        }
    }

    /// The offset in its memory of an address that it holds.
    pub(crate) fn offset(&self, address: u64) -> u32 {
        (address as u32)
            .wrapping_sub(self.base as u32)
            .wrapping_add(self.start)
    }
}
