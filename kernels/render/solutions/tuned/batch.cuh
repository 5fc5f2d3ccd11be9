// A batch of a bin's circles in shared memory. It has line masks of its own, so that each thread blends
// only the circles near its own pixels.
#pragma once

#include "line_masks.cuh"
#include "quad.cuh"

// For a bin of QUADS x QUADS quads. Each thread owns TALL of them, one above the other, and the lines
// of the masks are the columns and rows of threads.
template <int QUADS_A_SIDE, int QUADS_EACH, int CIRCLES>
struct Batch {
    static constexpr int QUADS = QUADS_A_SIDE;
    static constexpr int TALL = QUADS_EACH;
    static constexpr int SIZE = CIRCLES;
    static constexpr int THREADS = QUADS * QUADS / TALL;
    static constexpr int PER_THREAD = SIZE / THREADS;
    static constexpr int WORDS = SIZE / WARP_LANES;
    static constexpr int LINES = 2 * QUADS;

    float4 layer_head[SIZE];  // a Layer, split so that it takes two loads
    float2 layer_tail[SIZE];
    alignas(16) unsigned masks[LINES][WORDS + 4];  // the padding starts each line in other banks
    int queue[SIZE];                               // where each slot's circle is to be read

    __device__ void put(int slot, Layer layer) {
        layer_head[slot] = make_float4(layer.x, layer.y, layer.radius2, layer.look.z);
        layer_tail[slot] = make_float2(layer.look.x, layer.look.y);
    }

    __device__ Layer get(int slot) const {
        float4 head = layer_head[slot];
        float2 tail = layer_tail[slot];
        return {head.x, head.y, head.z, make_float3(tail.x, tail.y, head.w)};
    }

    // Each lane brings a slot, and the pixels of the bin that the circle there is near, if any.
    __device__ void mark(int slot, Span pixels) {
        static_assert(TALL == 1 || TALL == 2, "a thread's pixels are 2^TALL high");
        Span threads = {pixels.left >> 1, pixels.right >> 1, pixels.bottom >> TALL, pixels.top >> TALL};
        bool any = __any_sync(EVERY_LANE, threads.left <= threads.right);
#pragma unroll
        for (int first = 0; first < LINES; first += WARP_LANES) {
            masks[first + lane_index()][slot / WARP_LANES] = any ? line_word(threads, QUADS, first) : 0;
        }
    }
};

// `take_highest_bit` in one instruction fewer, which counts in the innermost loop.
__device__ inline int take_top(unsigned& bits) {
    int bit;
    unsigned below;
    asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(bits));
    asm("bmsk.clamp.b32 %0, 0, %1;" : "=r"(below) : "r"(bit));
    bits &= below;
    return bit;
}

// The slots that two of a batch's masks have in common, taken from the highest down.
template <int WORDS>
struct CommonSlots {
    const unsigned* column;
    const unsigned* row;
    unsigned words = 0;  // bit w says whether word w has any, and is still to be opened
    unsigned bits = 0;   // those left in the open word
    int word = 0;

    __device__ CommonSlots(const unsigned* column, const unsigned* row) : column(column), row(row) {
#pragma unroll
        for (int w = 0; w < WORDS; w += 4) {
            uint4 a = *reinterpret_cast<const uint4*>(column + w);
            uint4 b = *reinterpret_cast<const uint4*>(row + w);
            if (a.x & b.x) words |= 1u << w;
            if (a.y & b.y) words |= 2u << w;
            if (a.z & b.z) words |= 4u << w;
            if (a.w & b.w) words |= 8u << w;
        }
        refill();
    }

    __device__ void refill() {
        if (!bits && words) {
            word = take_top(words);
            bits = column[word] & row[word];
        }
    }

    __device__ int take() { return word * WARP_LANES + take_top(bits); }
};

// Blends the batch's circles near one thread, frontmost first. It is one loop and not two nested ones,
// so that every lane blends a circle on every turn, whichever word it has come to.
template <class Layers, class Batch>
__device__ inline void blend_batch(const Batch& batch, int2 place, Quad (&quads)[Batch::TALL]) {
    CommonSlots<Batch::WORDS> slots(batch.masks[place.x], batch.masks[Batch::QUADS + place.y]);
    while ((slots.bits != 0) & lets_light_through(quads)) {
        Layer layer = batch.get(slots.take());
        slots.refill();  // its loads arrive during the blending
#pragma unroll
        for (int i = 0; i < Batch::TALL; i++) {
            // Each quad stops by itself, so the picture does not depend on which thread owns it.
            bool is_open = Batch::TALL == 1 || lets_light_through(quads[i]);
            blend_behind<Layers>(quads[i], {layer.x, layer.y, is_open ? layer.radius2 : -1.f, layer.look});
        }
    }
}
