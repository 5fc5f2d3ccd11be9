// Threads that work together: `redux`, cooperative groups, libcu++'s atomics and CUB.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cub/cub.cuh>
#include <cuda/atomic>

#include "probe.h"

namespace cg = cooperative_groups;

KERNEL(warp_reductions) {
    const u32 value = in.i[2], half = lane() % 2 ? 0xaaaaaaaa : 0x55555555;
    SAME(__reduce_add_sync(ALL_LANES, value)); SAME(__reduce_min_sync(ALL_LANES, value)); SAME(__reduce_max_sync(ALL_LANES, i32(value)));
    SAME(__reduce_and_sync(ALL_LANES, value | 0xffff0)); SAME(__reduce_or_sync(ALL_LANES, value & 1 << lane()));
    SAME(__reduce_xor_sync(ALL_LANES, value)); SAME(__reduce_min_sync(half, i32(value)));
}

KERNEL(tiles) {
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    const auto eight = cg::tiled_partition<8>(warp);
    const u32 value = in.i[2];
    SAME(cg::reduce(warp, value, cg::plus<u32>())); SAME(cg::reduce(eight, in.i[2], cg::greater<u64>()));
    SAME(cg::inclusive_scan(eight, value)); SAME(cg::exclusive_scan(warp, value));
    SAME(eight.shfl(value, 3)); SAME(eight.ballot(value & 1)); SAME(eight.meta_group_rank());
}

KERNEL(tiles_of_several_warps) {
    const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    const u32 value = in.i[2];
    SAME(cg::reduce(tile, value, cg::plus<u32>())); SAME(cg::inclusive_scan(tile, value)); SAME(tile.shfl(value, 40));
}

KERNEL(partitions) {
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    const auto labelled = cg::labeled_partition(warp, u32(in.i[1] % 3));
    SAME(labelled.size()); SAME(labelled.thread_rank()); SAME(cg::reduce(labelled, u32(in.i[2]), cg::plus<u32>()));
    SAME(cg::inclusive_scan(cg::binary_partition(warp, in.i[2] & 1), 1u));
}

KERNEL(grid_barriers) {
    const auto grid = cg::this_grid();
    u64 value = in.i[2];
    for (u32 round = 0; round < 3; round++) {
        scratch[grid.thread_rank()] = value;
        grid.sync();  // Every value is there.
        value += scratch[(grid.thread_rank() * 37 + round) % THREADS];
        grid.sync();  // All have been read before any is replaced.
        SAME(value);
    }
}

KERNEL(atomic_references) {
    cuda::atomic_ref<u64, cuda::thread_scope_device> sum(scratch[lane()]), largest(scratch[32 + lane()]);
    sum.fetch_add(in.i[2], cuda::memory_order_relaxed);
    largest.fetch_max(in.i[2]);

    __shared__ u32 message, flag;
    cuda::atomic_ref<u32, cuda::thread_scope_block> is_sent(flag);
    if (rank() == 0) flag = 0;
    __syncthreads();  // The flag starts clear.
    if (rank() == BLOCK - 1) message = in.i[2], is_sent.store(1, cuda::memory_order_release);
    is_sent.wait(0, cuda::memory_order_acquire);
    SAME(message);
}

KERNEL(cub_warps) {
    __shared__ cub::WarpReduce<u64>::TempStorage reducing[BLOCK / 32];
    __shared__ cub::WarpScan<u32>::TempStorage scanning[BLOCK / 32];
    const u64 sum = cub::WarpReduce<u64>(reducing[rank() / 32]).Sum(in.i[2]);
    SAME(lane() == 0 ? sum : 0);
    u32 before;
    cub::WarpScan<u32>(scanning[rank() / 32]).ExclusiveSum(in.i[2], before);
    SAME(before);
}

KERNEL(cub_blocks) {
    using Reduce = cub::BlockReduce<u32, 16, cub::BLOCK_REDUCE_WARP_REDUCTIONS, 4, 2>;
    using Scan = cub::BlockScan<u32, 16, cub::BLOCK_SCAN_RAKING, 4, 2>;
    __shared__ Reduce::TempStorage reducing;
    __shared__ Scan::TempStorage scanning;
    u32 values[] = {u32(in.i[0]), u32(in.i[2])};
    const u32 sum = Reduce(reducing).Sum(values);
    SAME(rank() == 0 ? sum : 0);
    Scan(scanning).InclusiveSum(values, values);
    SAME(values[0]); SAME(values[1]);
}

KERNEL(cub_sort) {
    using Sort = cub::BlockRadixSort<u16, 16, 2, cub::NullType, 4, true, cub::BLOCK_SCAN_WARP_SCANS, cudaSharedMemBankSizeFourByte, 4, 2>;
    __shared__ Sort::TempStorage sorting;
    u16 keys[] = {u16(in.i[1]), u16(in.i[2])};
    Sort(sorting).Sort(keys);
    SAME(keys[0]); SAME(keys[1]);
}
