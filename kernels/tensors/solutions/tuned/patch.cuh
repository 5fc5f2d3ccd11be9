// One thread's elements of a matrix product: squares of 4 x 4, two down and ACROSS across.
//
// A block owns 128 x 128 elements of c, and a warp 32 rows. A thread's squares lie apart, so that the lanes of a
// warp read neighbouring fours: 4 different ones of a, and 8 of b.
#pragma once

#include "matrix.cuh"
#include "warp.cuh"

constexpr int TILE = 128;

template <int ACROSS>
struct Patch {
    static constexpr int WARPS_ACROSS = TILE / (8 * 4 * ACROSS);
    static constexpr int THREADS = 4 * WARPS_ACROSS * WARP_LANES;

    float sums[8][4 * ACROSS] = {};

    // Where its squares are in the tile, counted in fours.
    __device__ static int down(int y) { return warp_index() / WARPS_ACROSS * 8 + lane_index() / 8 + 4 * y; }
    __device__ static int across(int x) { return warp_index() % WARPS_ACROSS * ACROSS * 8 + lane_index() % 8 + 8 * x; }

    // What it needs of one column of a's tile, and of the same row of b's.
    struct Factors {
        Four a[2], b[ACROSS];

        __device__ Factors(const Four* column, const Four* row) {
#pragma unroll
            for (int y = 0; y < 2; y++) a[y] = column[down(y)];
#pragma unroll
            for (int x = 0; x < ACROSS; x++) b[x] = row[across(x)];
        }
    };

    // It goes down one column and up the next. So each multiply-add shares a factor with the last, which the
    // core keeps at hand: its registers cannot deliver three operands a cycle.
    __device__ void add(const Factors& factors) {
#pragma unroll
        for (int i = 0; i < 8 * 4 * ACROSS; i++) {
            int x = i / 8, y = x % 2 ? 7 - i % 8 : i % 8;
            sums[y][x] += factors.a[y / 4].at[y % 4] * factors.b[x / 4].at[x % 4];
        }
    }

    template <bool ALIGNED>
    __device__ void store(Output<ALIGNED> c) const {
#pragma unroll
        for (int y = 0; y < 8; y++) {
            int row = blockIdx.y * TILE + 4 * down(y / 4) + y % 4;
#pragma unroll
            for (int x = 0; x < ACROSS; x++) {
                const float* it = sums[y] + 4 * x;
                c.store(row, blockIdx.x * TILE + 4 * across(x), {it[0], it[1], it[2], it[3]});
            }
        }
    }
};
