//! The shape of a launch, and the limits that it must keep to.

use std::fmt;

use diagnostic::text;
use simt::Card;

/// Extents along x, y and z. It converts from `x`, `(x, y)` and `(x, y, z)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3(pub [u32; 3]);

impl Dim3 {
    /// The product of the extents.
    pub fn volume(self) -> u64 {
        self.0.iter().fold(1, |volume: u64, &extent| {
            volume.saturating_mul(extent.into())
        })
    }
}

impl From<u32> for Dim3 {
    fn from(x: u32) -> Self {
        Self([x, 1, 1])
    }
}

impl From<(u32, u32)> for Dim3 {
    fn from((x, y): (u32, u32)) -> Self {
        Self([x, y, 1])
    }
}

impl From<(u32, u32, u32)> for Dim3 {
    fn from(extents: (u32, u32, u32)) -> Self {
        Self(extents.into())
    }
}

impl fmt::Display for Dim3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0;
        write!(f, "({x},{y},{z})")
    }
}

/// What CUDA writes as `<<<grid, block, shared_bytes>>>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Blocks in the grid.
    pub grid: Dim3,
    /// Threads in a block.
    pub block: Dim3,
    /// Dynamic shared memory for each block.
    pub shared_bytes: u32,
}

impl Shape {
    /// A launch with no dynamic shared memory.
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self {
            grid: grid.into(),
            block: block.into(),
            shared_bytes: 0,
        }
    }

    /// Just enough blocks to give each of `items` a thread.
    pub fn cover(items: usize, block: u32) -> Self {
        Self::new(blocks_for(items, block), block)
    }

    /// Just enough two-dimensional blocks to give each of `width` x `height` items a thread.
    pub fn cover_2d((width, height): (usize, usize), block: (u32, u32)) -> Self {
        Self::new(
            (blocks_for(width, block.0), blocks_for(height, block.1)),
            block,
        )
    }

    /// The same launch, with this much dynamic shared memory.
    pub fn with_shared(self, shared_bytes: u32) -> Self {
        Self {
            shared_bytes,
            ..self
        }
    }

    /// Checks the limits that all cards share, and says which one is broken.
    pub(crate) fn check(&self) -> Result<(), String> {
        let threads = self.block.volume();
        if !(1..=Card::MAX_BLOCK_THREADS.into()).contains(&threads) {
            let threads = text::count(threads);
            return Err(format!(
                "a block of {} has {threads} threads, and it must have from 1 to 1,024",
                self.block
            ));
        }
        check_extents("block", self.block, Card::MAX_BLOCK)?;
        check_extents("grid", self.grid, Card::MAX_GRID)
    }
}

fn blocks_for(items: usize, block: u32) -> u32 {
    items
        .div_ceil(block.max(1) as usize)
        .try_into()
        .unwrap_or(u32::MAX)
}

fn check_extents(what: &str, extents: Dim3, limits: [u32; 3]) -> Result<(), String> {
    let Some(axis) = (0..3).find(|&axis| extents.0[axis] > limits[axis]) else {
        return Ok(());
    };
    let (name, limit) = (["x", "y", "z"][axis], text::count(limits[axis].into()));
    Err(format!(
        "a {what} of {extents} is too large: keep it to {limit} along {name}"
    ))
}
