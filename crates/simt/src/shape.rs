//! The shape of a launch, and how its blocks and threads are numbered.

pub(crate) use diagnostic::Thread;
use serde::{Deserialize, Serialize};

use crate::Card;
use crate::limits::MAX_LAUNCH_THREADS;
use crate::registers::LANES;

/// The most warps in a block.
pub(crate) const MOST_WARPS: usize = 32;

/// What stands between `<<<` and `>>>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// Threads of a block along x, y and z.
    pub block: [u32; 3],
    /// Dynamic shared memory for each block.
    pub shared_bytes: u32,
    /// Whether all the blocks must be on the card at once, so that they can wait for each other.
    #[serde(default)]
    pub is_cooperative: bool,
}

impl Shape {
    /// A row of `blocks` blocks of `threads` threads, with no dynamic shared memory.
    pub const fn linear(blocks: u32, threads: u32) -> Self {
        Self {
            grid: [blocks, 1, 1],
            block: [threads, 1, 1],
            shared_bytes: 0,
            is_cooperative: false,
        }
    }

    /// The number of blocks.
    pub(crate) fn blocks(&self) -> u64 {
        volume(self.grid)
    }

    /// The number of threads in a block.
    pub(crate) fn block_threads(&self) -> u64 {
        volume(self.block)
    }

    /// The number of warps in a block.
    pub(crate) fn block_warps(&self) -> u64 {
        self.block_threads().div_ceil(LANES as u64)
    }

    /// Says which limit the shape passes, if any.
    pub(crate) fn check(&self) -> Result<(), String> {
        let within = |sizes: [u32; 3], limits| sizes.iter().zip(limits).all(|(&s, l)| s <= l);
        let threads = self.block_threads();
        if threads == 0
            || threads > Card::MAX_BLOCK_THREADS.into()
            || !within(self.block, Card::MAX_BLOCK)
        {
            return Err(format!(
                "a block of {:?} has {threads} threads; it must have 1 to {}, within {:?}",
                self.block,
                Card::MAX_BLOCK_THREADS,
                Card::MAX_BLOCK
            ));
        }
        if !within(self.grid, Card::MAX_GRID) {
            return Err(format!(
                "a grid of {:?} is larger than {:?}",
                self.grid,
                Card::MAX_GRID
            ));
        }
        let total = self.blocks().saturating_mul(threads);
        if total > MAX_LAUNCH_THREADS {
            return Err(format!(
                "the launch has {total} threads, and the simulator's limit is {MAX_LAUNCH_THREADS}"
            ));
        }
        Ok(())
    }

    /// `thread (3,0,0) of block (2,1,0)`.
    pub(crate) fn describe(&self, thread: Thread) -> String {
        let [x, y, z] = coordinates(thread.index, self.block);
        let [i, j, k] = coordinates(thread.block, self.grid);
        format!("thread ({x},{y},{z}) of block ({i},{j},{k})")
    }
}

/// One warp of a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct WarpId {
    pub(crate) block: u32,
    pub(crate) index: usize,
}

impl WarpId {
    pub(crate) fn thread(self, lane: usize) -> Thread {
        Thread {
            block: self.block,
            index: (self.index * LANES + lane) as u32,
        }
    }
}

/// Where the `index`th cell of a box of these sizes is.
pub(crate) fn coordinates(index: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [
        index % width,
        index / width % height,
        index / width / height,
    ]
}

fn volume(sizes: [u32; 3]) -> u64 {
    sizes
        .iter()
        .fold(1, |product: u64, &size| product.saturating_mul(size.into()))
}
