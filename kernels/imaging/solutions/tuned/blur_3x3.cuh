// Box blur of radius 1, for a width that is a multiple of 16.
//
// One thread owns a patch 16 pixels wide and PATCH_ROWS high. It asks for all its rows at once, sums
// each pixel with its left and right neighbours by __dp4a, and adds those sums three rows at a time.
#pragma once

#include "bytes.cuh"

constexpr int PATCH_ROWS = 4;

// A patch's row, between the words to its left and right. What lies outside the picture is 0.
struct PatchRow {
    unsigned word[6];
};

// For each of a row's 16 pixels, the sum of it and its two neighbours.
struct RowSums {
    unsigned at[16];
};

__device__ inline PatchRow load_row(const unsigned char* in, int x, int y, int width, int height) {
    bool inside = y >= 0 && y < height;
    const unsigned* words = reinterpret_cast<const unsigned*>(in + y * width + x);
    uint4 own = inside ? *reinterpret_cast<const uint4*>(words) : make_uint4(0, 0, 0, 0);
    unsigned left = inside && x > 0 ? words[-1] : 0;
    unsigned right = inside && x + 16 < width ? words[4] : 0;
    return {{left, own.x, own.y, own.z, own.w, right}};
}

__device__ inline RowSums sum_across(const PatchRow& row) {
    constexpr unsigned FIRST_THREE = 0x00010101, LAST_THREE = 0x01010100;
    RowSums sums;
#pragma unroll
    for (int w = 0; w < 4; w++) {
        unsigned before = row.word[w], own = row.word[w + 1], after = row.word[w + 2];
        sums.at[4 * w] = __dp4a(word_across<3>(before, own), FIRST_THREE, 0u);
        sums.at[4 * w + 1] = __dp4a(own, FIRST_THREE, 0u);
        sums.at[4 * w + 2] = __dp4a(own, LAST_THREE, 0u);
        sums.at[4 * w + 3] = __dp4a(word_across<1>(own, after), LAST_THREE, 0u);
    }
    return sums;
}

// 65,536 / (rows * columns), rounded up. A sum of that many bytes, times this, has their mean in
// byte 2. There are 2 or 3 columns, and from 1 to 3 rows.
__device__ inline unsigned reciprocal(int rows, int columns) {
    if (columns == 3) return rows == 3 ? 7282 : rows == 2 ? 10923 : 21846;
    return rows == 3 ? 10923 : rows == 2 ? 16384 : 32768;
}

__global__ void blur_3x3(const unsigned char* __restrict__ in, unsigned char* __restrict__ out,
                         int width, int height) {
    int x = 16 * (blockIdx.x * blockDim.x + threadIdx.x);
    int top = PATCH_ROWS * (blockIdx.y * blockDim.y + threadIdx.y);
    if (x >= width || top >= height) return;

    PatchRow rows[PATCH_ROWS + 2];
#pragma unroll
    for (int r = 0; r < PATCH_ROWS + 2; r++) rows[r] = load_row(in, x, top - 1 + r, width, height);

    RowSums above = sum_across(rows[0]), level = sum_across(rows[1]);
#pragma unroll
    for (int r = 0; r < PATCH_ROWS; r++) {
        int y = top + r;
        int rows_inside = 1 + (y > 0) + (y + 1 < height);
        RowSums below = sum_across(rows[r + 2]);
        unsigned means[16];
#pragma unroll
        for (int k = 0; k < 16; k++) {
            bool on_edge = (k == 0 && x == 0) || (k == 15 && x + 16 == width);
            unsigned sum = above.at[k] + level.at[k] + below.at[k];
            means[k] = sum * reciprocal(rows_inside, on_edge ? 2 : 3);
        }
        auto word = [&](int k) {
            return pack_bytes<2>(means[k], means[k + 1], means[k + 2], means[k + 3]);
        };
        uint4 pixels = make_uint4(word(0), word(4), word(8), word(12));
        if (y < height) *reinterpret_cast<uint4*>(out + y * width + x) = pixels;
        above = level;
        level = below;
    }
}

inline void blur_by_patches(const unsigned char* in, unsigned char* out, int width, int height) {
    int across = width / 16, down = (height + PATCH_ROWS - 1) / PATCH_ROWS;
    dim3 block(32, 4);
    dim3 grid((across + block.x - 1) / block.x, (down + block.y - 1) / block.y);
    blur_3x3<<<grid, block>>>(in, out, width, height);
}
