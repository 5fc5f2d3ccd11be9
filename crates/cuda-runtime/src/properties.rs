//! What a device says of itself.

use simt::Card;

/// What launch code may know about the device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Properties {
    /// Such as `NVIDIA H100 80GB HBM3`, or `simulator`.
    pub name: String,
    /// The compute capability: 90 for 9.0.
    pub capability: u32,
    /// How many streaming multiprocessors it has.
    pub multiprocessors: u32,
    /// The most shared memory that a block can have, static and dynamic together.
    pub shared_bytes_per_block: u64,
    /// The size of device memory.
    pub memory_bytes: u64,
    /// The size of the L2 cache.
    pub l2_bytes: u64,
    /// The peak speed of device memory in bytes a second, from its clock and its bus width.
    pub peak_bandwidth: Option<f64>,
    /// The card that it is, or that it stands for.
    pub card: Card,
}

impl Properties {
    /// Those of a device that is `card`, or stands for it.
    pub fn new(name: String, card: Card, memory_bytes: u64) -> Self {
        Self {
            name,
            capability: card.capability,
            multiprocessors: card.multiprocessors,
            shared_bytes_per_block: card.shared_bytes_per_block().into(),
            memory_bytes,
            l2_bytes: card.l2_bytes,
            peak_bandwidth: card.peak_bandwidth(),
            card,
        }
    }
}
