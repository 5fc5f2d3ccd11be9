// The steps of a matrix product in which one thread owns 8 x 8 elements, and moves four floats at a time.
//
// A block of 256 threads owns 128 x 128 elements of c, and a warp 32 x 64. A thread's are four squares of
// 4 x 4, so that the lanes of a warp read neighbouring fours: 4 different ones of a, and 8 of b.
#pragma once

#include "matrix.cuh"
#include "warp.cuh"

constexpr int THREADS = 256;
constexpr int TILE = 128;
constexpr int STEP = 8;  // along k: a step's share of a or of b is one four for each thread

// One step's share of a and of b. That of a is stored turned, so that a column of it can be read in
// fours, and has a spare four in each row to spread the stores over the banks.
struct Tiles {
    Four a[STEP][TILE / 4 + 1];
    Four b[STEP][TILE / 4];
};

// This thread's part in filling the tiles, on its way through registers.
struct Fetched {
    Four a, b;

    template <bool ALIGNED>
    __device__ Fetched(Input<ALIGNED> whole_a, Input<ALIGNED> whole_b, int first)
        : a(whole_a.load(blockIdx.y * TILE + threadIdx.x / 2, first + threadIdx.x % 2 * 4)),
          b(whole_b.load(first + warp_index(), blockIdx.x * TILE + lane_index() * 4)) {}

    __device__ void put_in(Tiles& tiles) const {
        int row = threadIdx.x / 2;
#pragma unroll
        for (int i = 0; i < 4; i++) tiles.a[threadIdx.x % 2 * 4 + i][row / 4].at[row % 4] = a.at[i];
        tiles.b[warp_index()][lane_index()] = b;
    }
};

// This thread's sums.
struct Patch {
    Four sums[8][2] = {};

    // Where its squares are in the tile, counted in fours. `half` is 0 or 1.
    __device__ static int down(int half) { return warp_index() / 2 * 8 + half * 4 + lane_index() / 8; }
    __device__ static int across(int half) { return warp_index() % 2 * 16 + half * 8 + lane_index() % 8; }

    // Four reads of shared memory feed 64 multiply-adds.
    __device__ void add_product(const Tiles& tiles) {
#pragma unroll
        for (int i = 0; i < STEP; i++) {
            Four a[2] = {tiles.a[i][down(0)], tiles.a[i][down(1)]};
            Four b[2] = {tiles.b[i][across(0)], tiles.b[i][across(1)]};
#pragma unroll
            for (int y = 0; y < 8; y++) {
                add_multiple(sums[y][0], a[y / 4].at[y % 4], b[0]);
                add_multiple(sums[y][1], a[y / 4].at[y % 4], b[1]);
            }
        }
    }

    template <bool ALIGNED>
    __device__ void store(Output<ALIGNED> c) const {
#pragma unroll
        for (int y = 0; y < 8; y++) {
            int row = blockIdx.y * TILE + 4 * down(y / 4) + y % 4;
            c.store(row, blockIdx.x * TILE + 4 * across(0), sums[y][0]);
            c.store(row, blockIdx.x * TILE + 4 * across(1), sums[y][1]);
        }
    }

    __device__ static void add_multiple(Four& sum, float factor, const Four& four) {
        sum.at[0] += factor * four.at[0];
        sum.at[1] += factor * four.at[1];
        sum.at[2] += factor * four.at[2];
        sum.at[3] += factor * four.at[3];
    }
};
