//! A roll-call of a grid's threads, in which each says where it stands.

use bytemuck::{Pod, Zeroable};
use gpu_common::{Platform, Result, Shape, Simulation};

use crate::apparatus::{Apparatus, kernels};

/// What a thread says of itself in `census.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Identity {
    pub(crate) block: u32,
    pub(crate) thread: u32,
    pub(crate) warp: u32,
    pub(crate) lane: u32,
}

/// Every thread of a one-dimensional grid, in the order of the elements that they would own.
pub(crate) struct Census(pub(crate) Vec<Identity>);

impl Census {
    pub(crate) fn take(platform: Platform, shape: Shape) -> Result<Self> {
        let lab = Apparatus::new(platform, &kernels!("census.cu"), Simulation::FAST)?;
        let len = shape.grid.volume() * shape.block.volume();
        let threads = lab.device.buffer::<Identity>("threads", len as usize)?;
        lab.launch("census", shape, &[&*threads])?;
        lab.device.read(*threads).map(Self)
    }

    pub(crate) fn blocks(&self) -> u64 {
        self.0.iter().filter(|it| it.thread == 0).count() as u64
    }

    pub(crate) fn warps(&self) -> u64 {
        self.0.iter().filter(|it| it.lane == 0).count() as u64
    }

    pub(crate) fn threads(&self) -> u64 {
        self.0.len() as u64
    }

    /// The threads that are left over when there are `n` elements.
    pub(crate) fn spare(&self, n: u32) -> &[Identity] {
        self.0.get(n as usize..).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warp_of_a_square_block_holds_two_rows() {
        let Census(threads) = Census::take(Platform::default(), Shape::new(2, (16, 16))).unwrap();
        let (row, column) = (7, 3);
        let expected = Identity {
            block: 1,
            thread: 115,
            warp: 3,
            lane: 19,
        };
        assert_eq!(threads[256 + 16 * row + column], expected);
    }
}
