// The steps of a matrix product of halves, in which one warp owns 64 x 64 elements.
//
// A block of eight warps owns 128 x 256 elements of c. For each 16 along k, a warp loads eight fragments
// and makes 32 products of them.
#pragma once

#include "half_tile.cuh"

constexpr int THREADS = 8 * WARP_LANES;
constexpr int HEIGHT = 128, WIDTH = 256;
constexpr int STEP = 32;  // along k

// One step's share of a and of b.
struct Tiles {
    HalfTile<HEIGHT, STEP> a;
    HalfTile<STEP, WIDTH> b;

    __device__ void start_filling(HalfMatrix whole_a, HalfMatrix whole_b, int first) {
        a.start_filling<THREADS>(whole_a, blockIdx.y * HEIGHT, first);
        b.start_filling<THREADS>(whole_b, first, blockIdx.x * WIDTH);
    }
};

// This warp's sums.
struct WarpTile {
    Sums sums[4][8] = {};

    __device__ static int top() { return warp_index() / 4 * 64; }
    __device__ static int left() { return warp_index() % 4 * 64; }

    __device__ void add_product(const Tiles& tiles) {
#pragma unroll
        for (int i = 0; i < STEP; i += 16) {
            Fragment a[4];
#pragma unroll
            for (int y = 0; y < 4; y++) a[y] = tiles.a.fragment(top() + 16 * y, i);
#pragma unroll
            for (int x = 0; x < 8; x += 2) {
                Fragment b = tiles.b.fragment<true>(i, left() + 8 * x);
#pragma unroll
                for (int y = 0; y < 4; y++) {
                    multiply_add(sums[y][x], a[y], b.squares[0], b.squares[1]);
                    multiply_add(sums[y][x + 1], a[y], b.squares[2], b.squares[3]);
                }
            }
        }
    }

    // A lane knows which elements it holds, so they go straight to c.
    __device__ void store(float* c, int m, int n) const {
#pragma unroll
        for (int y = 0; y < 8; y++) {
            int row = blockIdx.y * HEIGHT + top() + 8 * y + row_in_square();
#pragma unroll
            for (int x = 0; x < 8; x++) {
                int column = blockIdx.x * WIDTH + left() + 8 * x + column_in_square();
                if (row < m && column < n) store_pair(c + row * n, column, n, sums[y / 2][x].at[y % 2]);
            }
        }
    }

    __device__ static void store_pair(float* row, int column, int n, const float (&pair)[2]) {
        if (n % 2 == 0) {
            *reinterpret_cast<float2*>(row + column) = {pair[0], pair[1]};
            return;
        }
        row[column] = pair[0];
        if (column + 1 < n) row[column + 1] = pair[1];
    }
};
