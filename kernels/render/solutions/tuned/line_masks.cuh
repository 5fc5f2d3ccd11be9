// Finding the circles near a cell of a grid with no sort, no lists and no atomics.
//
// Each line of the grid (the columns first, then the rows) gets a mask with one bit a circle, set
// if the square around the circle reaches into that line. A cell's circles are then its column's
// mask AND its row's, and they come in drawing order for free.
#pragma once

#include "scene.cuh"
#include "warp.cuh"

// A rectangle of pixels or of cells, its ends included.
struct Span {
    int left, right, bottom, top;
};

__device__ inline Span empty_span() { return {0, -1, 0, -1}; }

// The pixels of `window` whose centres lie within `reach` of (x, y) along each axis, counted from the
// window's corner. The rectangle is a little too large, so that rounding never loses a pixel.
__device__ inline Span pixels_near(const Scene& scene, float x, float y, float2 reach, Span window) {
    float across = fabsf(reach.x) * 1.000002f + 1e-6f;
    float up = fabsf(reach.y) * 1.000002f + 1e-6f;
    int left = max(__float2int_ru((x - across) * scene.width - .5f), window.left);
    int right = min(__float2int_rd((x + across) * scene.width - .5f), window.right);
    int bottom = max(__float2int_ru((y - up) * scene.height - .5f), window.bottom);
    int top = min(__float2int_rd((y + up) * scene.height - .5f), window.top);
    if (left > right || bottom > top) return empty_span();
    return {left - window.left, right - window.left, bottom - window.bottom, top - window.bottom};
}

// The cells, 2^`shift` pixels a side, that hold these pixels. An empty span stays empty.
__device__ inline Span cells_holding(Span pixels, int shift) {
    return {pixels.left >> shift, pixels.right >> shift, pixels.bottom >> shift, pixels.top >> shift};
}

// A word whose lowest `count` bits are set; `count` may lie outside 0 to 32.
__device__ inline unsigned low_bits(int count) { return __funnelshift_lc(~0u, 0, max(count, 0)); }

__device__ inline unsigned bits_between(int first, int last) {
    return low_bits(last + 1) & ~low_bits(first);
}

// The bits of `a` where `mask` is set, and of `b` elsewhere. With a constant mask, the compiler would
// spend two instructions on it.
__device__ inline unsigned choose_bits(unsigned mask, unsigned a, unsigned b) {
    asm("lop3.b32 %0, %1, %0, %2, 0xca;" : "+r"(a) : "r"(mask), "r"(b));
    return a;
}

// Bit j of lane i becomes bit i of lane j, which is the work of 32 ballots. Each lane first rotates its
// word so that bit k is bound for the lane k further on. Those bits then move 16, 8, ... 1 lanes at a
// time. Every lane picks the same bits at each step, so this is cheaper than `transpose_fields<1>`.
__device__ inline unsigned transpose_bits(unsigned word) {
    int lane = lane_index();
    word = __funnelshift_r(word, word, lane);
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
        unsigned staying = ~0u / ((1u << distance) + 1);  // 0x0000ffff, 0x00ff00ff, ... 0x55555555
        unsigned theirs = __shfl_sync(EVERY_LANE, word, lane + WARP_LANES - distance);
        word = choose_bits(staying, word, theirs);
    }
    word = __brev(word);  // bit k came from k lanes back
    return __funnelshift_l(word, word, lane + 1);
}

// Each lane brings the cells of one circle, in a grid of `columns` columns. Lane j takes away the
// word of those 32 circles for line `first_line + j`.
__device__ inline unsigned line_word(Span cells, int columns, int first_line) {
    int first_row = columns - first_line;
    return transpose_bits(bits_between(cells.left - first_line, cells.right - first_line) |
                          bits_between(cells.bottom + first_row, cells.top + first_row));
}
