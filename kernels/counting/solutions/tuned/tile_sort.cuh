// One block's share of a pass of radix sort: it orders its tile by a digit of eight bits.
//
// A warp owns a stretch of the tile, and takes it in rows of 32 keys. Thread d also owns digit d.
// The lanes of a row find their equals by eight votes, so a key is ranked with no barrier and no scan.
#pragma once

#include "warp.cuh"

constexpr int BITS = 8;
constexpr int DIGITS = 1 << BITS;
constexpr int PASSES = 32 / BITS;
constexpr int THREADS = DIGITS;
constexpr int WARPS = THREADS / WARP_LANES;
constexpr int ROWS = 36;  // long tiles make long runs to store, and few tiles to look back over
constexpr int TILE = ROWS * THREADS;
constexpr int BLOCKS_AN_SM = 3;  // which caps a thread's registers

// Byte number `pass` of the key, under three bytes of zeros. It is one instruction, where a shift and a mask are two.
__device__ inline unsigned digit_of(unsigned key, int pass) { return __byte_perm(key, 0, 0x4440 + pass); }

// The mask of the lanes whose digit is the same as this one's. Each round is `is_one ? ones : ~ones` of a ballot.
// Written in C++ it takes twice the instructions, as the assembler then does not test all the bits at once.
__device__ inline unsigned lanes_with(unsigned digit) {
    unsigned equals = EVERY_LANE;
#pragma unroll
    for (int bit = 0; bit < BITS; bit++) {
        unsigned alike;
        asm volatile("{ .reg .pred is_one; setp.ne.u32 is_one, %1, 0;"
                     "vote.sync.ballot.b32 %0, is_one, 0xffffffff;"
                     "@!is_one not.b32 %0, %0; }"
                     : "=r"(alike) : "r"(digit & 1 << bit));
        equals &= alike;
    }
    return equals;
}

// Turns a count for each warp into where each warp's keys with this thread's digit start in the tile.
__device__ inline void count_to_place(unsigned (&by_warp)[WARPS][DIGITS], unsigned place) {
#pragma unroll
    for (int warp = 0; warp < WARPS; warp++) {
        unsigned count = by_warp[warp][threadIdx.x];
        by_warp[warp][threadIdx.x] = place;
        place += count;
    }
}

// Gives each key of a row the next place for its digit. The last of the equals moves that on for them all.
__device__ inline unsigned take_place(unsigned* next_places, unsigned digit) {
    unsigned equals = lanes_with(digit);
    unsigned place = next_places[digit] + __popc(equals & ((1u << lane_index()) - 1));
    __syncwarp();  // every lane has read its digit's next place
    if (equals >> lane_index() == 1) next_places[digit] = place + 1;
    __syncwarp();  // the next row will read the new ones
    return place;
}

// Moves this block's tile to its places. Each thread calls `counted(count)` as soon as it knows how many
// of the tile's keys have its digit, and `destination(count)` as late as it can, for their start in `to`.
template <class Counted, class Destination>
__device__ inline void sort_tile(const unsigned* __restrict__ from, unsigned* __restrict__ to, int n,
                                 int pass, Counted counted, Destination destination) {
    __shared__ unsigned by_warp[WARPS][DIGITS];
    __shared__ unsigned sorted[TILE];
    __shared__ unsigned moved_by[DIGITS];
    int length = min(TILE, n - int(blockIdx.x) * TILE);
    int first = warp_index() * ROWS * WARP_LANES + lane_index();
    from += blockIdx.x * TILE;

    // The last tile is made up with the greatest key, which stays behind all the real ones.
    unsigned keys[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        keys[row] = first + row * WARP_LANES < length ? from[first + row * WARP_LANES] : ~0u;
    }
    unsigned* mine = by_warp[warp_index()];
    for (int digit = lane_index(); digit < DIGITS; digit += WARP_LANES) mine[digit] = 0;
    __syncwarp();  // this warp's counts are clear
#pragma unroll
    for (int row = 0; row < ROWS; row++) atomicAdd(&mine[digit_of(keys[row], pass)], 1);
    __syncthreads();  // every key is counted

    unsigned count = 0;
    for (int warp = 0; warp < WARPS; warp++) count += by_warp[warp][threadIdx.x];
    counted(count);
    unsigned start = sum_over_threads<THREADS>(count).before;
    count_to_place(by_warp, start);
    __syncthreads();  // every warp has its places

#pragma unroll
    for (int row = 0; row < ROWS; row++) sorted[take_place(mine, digit_of(keys[row], pass))] = keys[row];
    moved_by[threadIdx.x] = destination(count) - start;
    __syncthreads();  // the tile is sorted, and each digit knows where it goes

    // Neighbours in `sorted` are mostly neighbours in `to`, so these stores coalesce.
    auto move = [&](int i) { to[moved_by[digit_of(sorted[i], pass)] + i] = sorted[i]; };
    if (length == TILE) {
#pragma unroll
        for (int row = 0; row < ROWS; row++) move(row * THREADS + threadIdx.x);
    } else {
        for (int i = threadIdx.x; i < length; i += THREADS) move(i);
    }
}
