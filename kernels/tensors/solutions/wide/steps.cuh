// The steps of a matrix product in which one thread owns 8 x 8 elements, and moves four floats at a time.
#pragma once

#include "../tuned/patch.cuh"

constexpr int THREADS = Patch<2>::THREADS;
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

// Four reads of shared memory feed 64 multiply-adds.
__device__ inline void add_product(Patch<2>& patch, const Tiles& tiles) {
#pragma unroll
    for (int i = 0; i < STEP; i++) patch.add({tiles.a[i], tiles.b[i]});
}
