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
}

impl Launch<'_> {
    /// The warps in a block.
    pub(crate) fn warps(&self) -> usize {
        self.shape.block_warps() as usize
    }

    /// A block's shared memory, static and dynamic together.
    pub(crate) fn shared_bytes(&self) -> u32 {
        self.kernel.static_shared_bytes + self.shape.shared_bytes
    }
}
