// Decoupled look-back: how a block learns the sum of all the tiles before its own, in one launch.
//
// Block b owns tile b. It posts its own tile's sum at once, and then adds up the posts before its
// own, nearest first, until it meets one that already counts everything before it. Then it posts
// such a running sum itself. No block waits for another's look-back, only for its first post.
// The method is Merrill and Garland's, "Single-pass Parallel Prefix Scan with Decoupled Look-back".
//
// ASSUMPTION: no block starts before all lower-numbered ones have. CUDA does not promise that, but
// NVIDIA's cards do it and CUB's scan relies on it too. To be free of it, number the tiles by an
// atomic counter in place of blockIdx.x, at the price of one more trip to memory for each block.
#pragma once

#include "warp.cuh"

enum class Posted : unsigned {
    Nothing,     // what a slot of zeros holds
    OwnSum,      // the sum of this tile alone
    RunningSum,  // the sum of this tile and all before it
};

struct Post {
    Posted kind;
    unsigned sum;
};

// Kind and sum share one 64-bit word, so they arrive together and no fence is needed. Each word has
// a 32-byte sector to itself: packed four to a sector, a post queues behind its neighbours' readers.
struct alignas(32) PostSlot {
    unsigned long long word;
};

// One slot for each tile, with nothing posted. A launch needs fresh ones; pass them to cudaFree.
inline PostSlot* allocate_empty_slots(int tiles) {
    PostSlot* slots;
    cudaMalloc(&slots, tiles * sizeof(PostSlot));
    cudaMemset(slots, 0, tiles * sizeof(PostSlot));
    return slots;
}

__device__ inline void write_post(PostSlot* slot, Post post) {
    unsigned long long word = static_cast<unsigned long long>(post.kind) << 32 | post.sum;
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(&slot->word), "l"(word) : "memory");
}

__device__ inline Post read_post(const PostSlot* slot) {
    unsigned long long word;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(word) : "l"(&slot->word) : "memory");
    return {Posted(word >> 32), unsigned(word)};
}

// One warp reads the posts of tile `nearest` and the 31 before it, and adds them up as far as the
// first running sum. The result is itself a running sum if there was one.
__device__ inline Post sum_of_window(const PostSlot* slots, int nearest) {
    int tile = nearest - lane_index();
    while (true) {
        Post post = tile >= 0 ? read_post(slots + tile) : Post{Posted::RunningSum, 0};
        unsigned running = __ballot_sync(EVERY_LANE, post.kind == Posted::RunningSum);
        unsigned lanes_needed = running ^ (running - 1);  // up to the lowest set bit, or else all
        bool needed = lanes_needed >> lane_index() & 1;
        if (!__any_sync(EVERY_LANE, needed && post.kind == Posted::Nothing)) {
            return {running ? Posted::RunningSum : Posted::OwnSum, warp_total(needed ? post.sum : 0)};
        }
    }
}

// Posts this block's `own_sum`, and returns the sum of all earlier tiles. One whole warp calls it.
__device__ inline unsigned look_back(PostSlot* slots, unsigned own_sum) {
    int tile = blockIdx.x;
    if (lane_index() == 0) write_post(slots + tile, {Posted::OwnSum, own_sum});

    unsigned before = 0;
    for (int nearest = tile - 1; nearest >= 0; nearest -= WARP_LANES) {
        Post window = sum_of_window(slots, nearest);
        before += window.sum;
        if (window.kind == Posted::RunningSum) break;
    }
    if (lane_index() == 0) write_post(slots + tile, {Posted::RunningSum, before + own_sum});
    return before;
}
