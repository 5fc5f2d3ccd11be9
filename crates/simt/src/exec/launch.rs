//! What a grid is given to run with.

use crate::kernel::Kernel;
use crate::memory::{Buffer, Memory};
use crate::{Card, Shape, Texture};

/// All that stays the same while a grid runs.
pub(crate) struct Launch<'a> {
    pub(crate) kernel: &'a Kernel,
    pub(crate) card: Card,
    pub(crate) shape: Shape,
    pub(crate) arguments: &'a Buffer,
    pub(crate) memory: &'a Memory,
    /// The texture objects, by their numbers less one.
    pub(crate) textures: &'a [Option<Texture>],
    /// The address of a cooperative launch's barrier, or else 0.
    pub(crate) grid_barrier: u64,
    /// As [`Options::is_reordered`](crate::Options::is_reordered).
    pub(crate) is_reordered: bool,
}

impl Launch<'_> {
    /// The warps in a block.
    pub(crate) fn warps(&self) -> usize {
        self.shape.block_warps() as usize
    }

    /// The block that starts after this many others have.
    pub(crate) fn block_to_start(&self, started: u32) -> u32 {
        let other = started ^ u32::from(self.is_reordered);
        other.min(self.shape.blocks() as u32 - 1)
    }

    /// A block's shared memory, static and dynamic together.
    pub(crate) fn shared_bytes(&self) -> u32 {
        self.kernel.static_shared_bytes + self.shape.shared_bytes
    }
}
