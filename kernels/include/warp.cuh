// What the lanes of a warp can do together by shuffles, in a one-dimensional block.
//
// A shuffle reads another lane's register, so a warp needs neither shared memory nor a barrier.
// Every lane of the warp must make each call that shuffles, and for a `sum_over` one the whole block.
#pragma once

constexpr int WARP_LANES = 32;
constexpr unsigned EVERY_LANE = 0xffffffffu;

__device__ inline int lane_index() { return threadIdx.x % WARP_LANES; }
__device__ inline int warp_index() { return threadIdx.x / WARP_LANES; }

// The sum of `value` over this lane and those below it.
__device__ inline unsigned warp_running_sum(unsigned value) {
#pragma unroll
    for (int distance = 1; distance < WARP_LANES; distance *= 2) {
        unsigned below = __shfl_up_sync(EVERY_LANE, value, distance);
        if (lane_index() >= distance) value += below;
    }
    return value;
}

// The last lane's `value`: after a running sum, the total.
__device__ inline unsigned from_last_lane(unsigned value) {
    return __shfl_sync(EVERY_LANE, value, WARP_LANES - 1);
}

// The sum of `value` over the whole warp, in every lane.
__device__ inline unsigned warp_total(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(EVERY_LANE, value);
#else
    return from_last_lane(warp_running_sum(value));
#endif
}

struct WarpSums {
    unsigned before;  // the sum over the warps, or the threads, numbered below this one
    unsigned total;   // the sum over the whole block
};

// Sums one value a warp, its last lane's, over a block of THREADS threads. The caller must pass a
// barrier between two calls, so that nobody is still reading the values of the first.
template <int THREADS>
__device__ inline WarpSums sum_over_warps(unsigned value) {
    __shared__ unsigned values[THREADS / WARP_LANES];
    if (lane_index() == WARP_LANES - 1) values[warp_index()] = value;
    __syncthreads();  // every warp's value is in place
    unsigned mine = lane_index() < THREADS / WARP_LANES ? values[lane_index()] : 0;
    return {warp_total(lane_index() < warp_index() ? mine : 0), warp_total(mine)};
}

// The same, with one value a thread.
template <int THREADS>
__device__ inline WarpSums sum_over_threads(unsigned value) {
    unsigned running = warp_running_sum(value);
    WarpSums warps = sum_over_warps<THREADS>(running);
    return {warps.before + running - value, warps.total};
}

// Clears the highest set bit of `bits`, which must have one, and returns its number. This is the
// way to walk over the lanes of a ballot; any one thread may call it.
__device__ inline int take_highest_bit(unsigned& bits) {
    int bit;
    asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(bits));
    bits ^= 1u << bit;
    return bit;
}

// Reads each word as a row of fields BITS wide, and as many lanes as a word has fields as a square,
// and transposes it: field j of lane i becomes field i of lane j. It swaps ever smaller off-diagonal
// squares, so with BITS = 1 it does the work of 32 ballots in 5 shuffles.
template <int BITS>
__device__ inline unsigned transpose_fields(unsigned word) {
#pragma unroll
    for (int width = 16; width >= BITS; width /= 2) {
        unsigned low_halves = ~0u / ((1u << width) + 1);  // 0x0000ffff, 0x00ff00ff, ... 0x55555555
        bool upper = lane_index() & (width / BITS);
        unsigned kept = upper ? ~low_halves : low_halves;
        unsigned theirs = __shfl_xor_sync(EVERY_LANE, word, width / BITS);
        unsigned moved = __funnelshift_l(theirs, theirs, upper ? 32 - width : width);
        word = (word & kept) | (moved & ~kept);
    }
    return word;
}
