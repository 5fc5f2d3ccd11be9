//! A module's pool of temporary memory.
//!
//! Allocating on a card takes far longer than most kernels, so a run reuses the buffers of the runs
//! before it. Each is reused only at its exact size, which keeps bounds checks exact too.

use bytemuck::Pod;

use crate::backend::Placement;
use crate::{Buffer, Device, Error, Result, Slice};

/// The most scratch that one run may hold.
const MAX_BYTES: u64 = 16 << 30;

/// Timing alternates between two inputs, which may need different sizes.
const KEEP_FOR_RUNS: u32 = 2;

#[derive(Default)]
pub(crate) struct Pool(Vec<Block>);

struct Block {
    label: String,
    buffer: Buffer<u8>,
    placement: Placement,
    /// How many runs ago it was last handed out. Zero means that it is in use.
    idle_runs: u32,
}

impl Pool {
    pub(crate) fn take<T: Pod>(
        &mut self,
        device: &Device,
        label: &str,
        len: usize,
    ) -> Result<Slice<T>> {
        let bytes = len.saturating_mul(size_of::<T>());
        let memory = self.take_block(
            device,
            label,
            bytes,
            size_of::<T>() as u32,
            Placement::Anywhere,
        )?;
        Ok(memory.cast())
    }

    /// Memory whose elements are of no known type.
    pub(crate) fn take_bytes(
        &mut self,
        device: &Device,
        label: &str,
        bytes: u64,
        placement: Placement,
    ) -> Result<Slice<u8>> {
        self.take_block(device, label, bytes as usize, 0, placement)
    }

    fn take_block(
        &mut self,
        device: &Device,
        label: &str,
        bytes: usize,
        element_size: u32,
        placement: Placement,
    ) -> Result<Slice<u8>> {
        let fits = |block: &&mut Block| {
            block.idle_runs > 0
                && block.buffer.len() == bytes
                && block.label == label
                && block.placement == placement
        };
        if let Some(block) = self.0.iter_mut().find(fits) {
            block.idle_runs = 0;
            return Ok(*block.buffer);
        }

        let in_use = self.0.iter().filter(|block| block.idle_runs == 0);
        let available = MAX_BYTES.saturating_sub(in_use.map(|block| block.buffer.bytes()).sum());
        if bytes as u64 > available {
            return Err(Error::OutOfMemory {
                label: label.to_owned(),
                needed: bytes as u64,
                available,
            });
        }
        let allocate = || {
            Buffer::of_bytes(
                &device.backend,
                label,
                bytes as u64,
                element_size,
                placement,
            )
        };
        let buffer = device.stopwatch.exclude(|| device.blanked(allocate()?))?;
        let slice = *buffer;
        self.0.push(Block {
            label: label.to_owned(),
            buffer,
            placement,
            idle_runs: 0,
        });
        Ok(slice)
    }

    /// Takes everything back and poisons it.
    pub(crate) fn reset(&mut self, device: &Device) -> Result<()> {
        self.0.retain(|block| block.idle_runs < KEEP_FOR_RUNS);
        self.0.iter_mut().try_for_each(|block| {
            block.idle_runs += 1;
            device.poison(*block.buffer)
        })
    }
}
