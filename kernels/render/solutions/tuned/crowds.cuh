// Sharing a crowded bin's circles between blocks.
//
// A stack of layers acts as one layer: it gathers some colour, and lets some light through. So slices
// of a bin's circles can be drawn apart, and blended afterwards. A block that has drawn far more than
// its share, and still sees light, leaves its unfinished pixels in the image and lists its bin as a
// crowd. The next kernel's blocks each draw one slice of one tile of a crowd.
#pragma once

#include "painter.cuh"

constexpr int HELPERS = 512;  // the blocks of that kernel
constexpr int TILE_PIXELS = 1 << 2 * TILE_SHIFT;
constexpr int TILES_PER_BIN = 2 * 2;
constexpr int MAX_CROWDS = HELPERS / TILES_PER_BIN / 2;  // so that each tile gets two slices
constexpr int MAX_SLICES = 128;                           // since one block has to blend them all

struct Crowd {
    BinReader unread;
    int slices_done[TILES_PER_BIN];
};

struct CrowdList {
    int count;  // it may pass MAX_CROWDS
    Crowd crowd[MAX_CROWDS];
};

struct Crowds {
    CrowdList* list;  // null if the circles are too few to be worth sharing
    float4* slices;   // [helper][TILE_PIXELS]
    int patience;     // the batches that a block draws before it hands over
};

__device__ inline float4 as_stack(const Pixel& pixel) {
    return make_float4(pixel.gathered.x, pixel.gathered.y, pixel.gathered.z, pixel.light);
}

__device__ inline void blend_stack_behind(Pixel& pixel, float4 stack) {
    pixel.gathered.x += pixel.light * stack.x;
    pixel.gathered.y += pixel.light * stack.y;
    pixel.gathered.z += pixel.light * stack.z;
    pixel.light *= stack.w;
}

// Leaves a bin's unread circles to the helpers, unless the list is full. The whole block calls it.
template <class Painter>
__device__ inline bool hand_over(const Crowds& crowds, const BinReader& unread, Painter& painter,
                                 float4* image) {
    bool is_listed = false;
    if (threadIdx.x == 0) {
        int ticket = atomicAdd(&crowds.list->count, 1);
        is_listed = ticket < MAX_CROWDS;
        if (is_listed) crowds.list->crowd[ticket] = {unread, {}};
    }
    if (!__syncthreads_or(is_listed)) return false;
    painter.for_each_pixel([&](Pixel& pixel, int, int at) { image[at] = as_stack(pixel); });
    return true;
}

// Slice 0 is the frontmost. Slices meet at whole groups, since a reader cannot stop inside one.
__device__ inline BinReader slice_of(BinReader all, int slice, int slices) {
    int groups = all.front_group() + 1;
    int length = (groups + slices - 1) / slices;
    all.begin = max(groups - (slice + 1) * length, 0) * GROUP;
    all.end = min((groups - slice * length) * GROUP, all.end);
    return all;
}

// Counts this block's slice as saved. The block that counts the last may read them all, so none waits.
__device__ inline bool is_last_to_finish(int* slices_done, int slices) {
    __syncthreads();  // every thread has saved its part
    bool is_last = false;
    if (threadIdx.x == 0) {
        __threadfence();  // other blocks see the slice before they see it counted
        is_last = atomicAdd(slices_done, 1) == slices - 1;
        __threadfence();  // and this one reads their slices only after their counts
    }
    return __syncthreads_or(is_last);
}

// One helper's work, when there are `count` crowds. Inlined, it would take registers from its caller.
template <class Layers, class Batch>
__device__ __noinline__ void draw_slice(Scene scene, Bins bins, Crowds crowds, int count, Batch& batch,
                                        float4* image) {
    int tiles = count * TILES_PER_BIN;
    int slices = min(HELPERS / tiles, MAX_SLICES);
    int tile = blockIdx.x / slices;
    if (tile >= tiles) return;
    Crowd& crowd = crowds.list->crowd[tile % count];
    int part = tile / count;
    BinReader reader = slice_of(crowd.unread, blockIdx.x % slices, slices);
    Painter<Layers, Batch> painter(scene, batch, 2 * reader.column + part % 2, 2 * reader.row + part / 2);
    auto saved = [&](int helper, int i) -> float4& {
        return crowds.slices[helper * TILE_PIXELS + i * Batch::THREADS + threadIdx.x];
    };

    // Pixels that the bin's own block has made opaque start with no light, and so cost nothing.
    painter.for_each_pixel([&](Pixel& pixel, int, int at) {
        pixel.light = image[at].w > HIDDEN ? 1.f : 0.f;
    });
    while (!painter.is_opaque() && !reader.is_done()) painter.draw_batch(bins, reader);
    painter.for_each_pixel([&](Pixel& pixel, int i, int) {
        saved(blockIdx.x, i) = as_stack(pixel);
    });

    if (!is_last_to_finish(&crowd.slices_done[part], slices)) return;
    painter.for_each_pixel([&](Pixel& pixel, int i, int at) {
        pixel = {{}, 1.f};
        blend_stack_behind(pixel, image[at]);
#pragma unroll 8
        for (int s = 0; s < slices; s++) blend_stack_behind(pixel, saved(tile * slices + s, i));
    });
    __syncwarp();  // a lane stores pixels that its neighbour has just read
    painter.store(image);
}
