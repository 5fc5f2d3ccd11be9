// The line masks of the grid of bins, and the pass that writes them.
//
// They take one bit for each circle and line: 8 bytes a circle for 1024 x 1024 pixels in bins of 32.
#pragma once

#include "line_masks.cuh"

constexpr int GROUP_WORDS = 8;
constexpr int GROUP = GROUP_WORDS * WARP_LANES;
constexpr int MAX_LINES = 2 * 4096 / 32;  // the largest image, in the smallest bins

// One line's bits for a group of 256 circles. It fills a sector, the unit in which memory moves.
struct alignas(32) GroupMask {
    unsigned word[GROUP_WORDS];
};

struct Bins {
    GroupMask* masks;  // [line][group]
    int groups;        // 0 if there are no masks, because the circles are few
    int columns;
    int rows;
    int shift;  // a bin is 2^shift pixels a side
};

__device__ inline GroupMask& mask_of(const Bins& bins, int line, int group) {
    return bins.masks[size_t(line) * bins.groups + group];
}

// The cells of the whole picture, 2^`shift` pixels a side, that a circle is near.
__device__ inline Span cells_near(const Scene& scene, float x, float y, float radius, int shift) {
    Span image = {0, scene.width - 1, 0, scene.height - 1};
    return cells_holding(pixels_near(scene, x, y, make_float2(radius, radius), image), shift);
}

// One block writes one group's part of every line's mask, and one thread owns one circle. The words
// meet in shared memory, so that each store fills a sector. Bits past the last circle repeat its own.
__device__ inline void write_masks(const Scene& scene, const Bins& bins, int group) {
    __shared__ unsigned words[MAX_LINES][GROUP_WORDS + 1];  // padded, to spread a column over the banks

    int circle = min(group * GROUP + int(threadIdx.x), scene.circles - 1);
    float3 center = scene.position[circle];
    Span near = cells_near(scene, center.x, center.y, scene.radius[circle], bins.shift);

    int lines = bins.columns + bins.rows;
#pragma unroll 1
    for (int first = 0; first < lines; first += WARP_LANES) {
        words[first + lane_index()][warp_index()] = line_word(near, bins.columns, first);
    }
    __syncthreads();  // every warp's words are in place

    int word = threadIdx.x % GROUP_WORDS;
#pragma unroll 1
    for (int line = threadIdx.x / GROUP_WORDS; line < lines; line += GROUP / GROUP_WORDS) {
        mask_of(bins, line, group).word[word] = words[line][word];
    }
}
