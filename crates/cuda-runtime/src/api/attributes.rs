//! The values of `cudaDeviceAttr`, from the description of the card.

use simt::Card;

/// The attribute with this number, if it is one that is offered.
///
/// One that says whether a feature is there says whether it is here. Textures have the limits of
/// every card from compute capability 7.5 on.
pub(super) fn attribute(card: &Card, number: u32) -> Option<u32> {
    Some(match number {
        1 => Card::MAX_BLOCK_THREADS,
        2..=4 => Card::MAX_BLOCK[number as usize - 2],
        5..=7 => Card::MAX_GRID[number as usize - 5],
        8 => Card::DEFAULT_SHARED_BYTES,
        9 => Card::CONSTANT_BYTES,
        10 => Card::WARP_SIZE,
        12 | 82 => Card::REGISTERS,
        13 => card.clock_khz,
        16 => card.multiprocessors,
        36 => card.memory_clock_khz,
        37 => card.bus_bits,
        38 => card.l2_bytes as u32,
        39 => card.sm.max_warps * Card::WARP_SIZE,
        75 => card.capability / 10,
        76 => card.capability % 10,
        81 => card.sm.shared_bytes(),
        97 => card.shared_bytes_per_block(),
        106 => card.sm.max_blocks,
        111 => card.sm.reserved_shared_bytes(),

        11 => i32::MAX as u32, // MaxPitch
        14 => simt::Texture::ALIGNMENT as u32,
        51 => simt::Texture::PITCH_ALIGNMENT,
        21 | 22 | 70 => 131_072, // MaxTexture1DWidth, 2DWidth, 2DLinearWidth
        23 | 71 => 65_000,       // MaxTexture2DHeight, 2DLinearHeight
        69 => 1 << 28,           // MaxTexture1DLinearWidth
        87 => {
            if card.capability.is_multiple_of(10) && card.capability <= 100 {
                2
            } else {
                64
            }
        } // SingleToDoublePrecisionPerfRatio
        40 => 2,                 // AsyncEngineCount: one for each direction

        // GpuOverlap, CanMapHostMemory, ConcurrentKernels, UnifiedAddressing, StreamPriorities,
        // GlobalL1Cache, LocalL1Cache, ManagedMemory, ConcurrentManagedAccess, ComputePreemption,
        // CooperativeLaunch, HostRegister, MemoryPools.
        15 | 19 | 31 | 41 | 78 | 79 | 80 | 83 | 89 | 90 | 95 | 99 | 115 => 1,
        // Every other feature is absent, and so are its limits and the card's place on a bus.
        ..=LAST => 0,
        _ => return None,
    })
    .filter(|_| number > 0)
}

/// The highest number in CUDA 13.0.
const LAST: u32 = 147;
