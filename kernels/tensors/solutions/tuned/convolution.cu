// Convolution, with the reuse in registers.
//
// One thread owns a patch of PATCH_ROWS x 4 pixels. The reference reads shared memory once for every
// multiply-add, and that is its limit. Here a thread loads a row of twelve pixels once, and adds it
// into every sum that it bears on: up to 168 multiply-adds for three loads. So few loads need no
// shared memory, since the cache serves what neighbours have in common.

#include "matrix.cuh"

constexpr int RADIUS = 3;
constexpr int SIDE = 2 * RADIUS + 1;
constexpr int PATCH_ROWS = 6;
constexpr int THREADS = 128;  // side by side, since memory is quickest in long runs
constexpr int BLOCKS_AN_SM = 6;  // or else the compiler spends 150 registers on loading far ahead

__constant__ float weights[SIDE][SIDE];

// Adds one row of the filter to four neighbouring sums. `pixels` starts four columns to their left.
__device__ inline void add_row(Four& sums, const float (&row)[SIDE], const Four (&pixels)[3]) {
#pragma unroll
    for (int j = 0; j < SIDE; j++) {
#pragma unroll
        for (int k = 0; k < 4; k++) {
            int x = 4 + k + j - RADIUS;
            sums.at[k] += row[j] * pixels[x / 4].at[x % 4];
        }
    }
}

template <bool ALIGNED>
__global__ void __launch_bounds__(THREADS, BLOCKS_AN_SM) convolution(Input<ALIGNED> in, Output<ALIGNED> out) {
    int top = blockIdx.y * PATCH_ROWS, left = (blockIdx.x * THREADS + threadIdx.x) * 4;
    if (!out.has(top, left)) return;

    // Once the loops are unrolled every index is a constant, so the arrays stay in registers.
    Four sums[PATCH_ROWS] = {};
#pragma unroll
    for (int y = -RADIUS; y < PATCH_ROWS + RADIUS; y++) {
        Four pixels[3] = {in.load(top + y, left - 4), in.load(top + y, left), in.load(top + y, left + 4)};
#pragma unroll
        for (int i = 0; i < SIDE; i++) {
            int row = y - (i - RADIUS);
            if (row >= 0 && row < PATCH_ROWS) add_row(sums[row], weights[i], pixels);
        }
    }
#pragma unroll
    for (int row = 0; row < PATCH_ROWS; row++) out.store(top + row, left, sums[row]);
}

void launch_convolution(const float* in, const float* filter, float* out, int rows, int columns) {
    constexpr int WIDTH = 4 * THREADS;
    if (rows == 0 || columns == 0) return;
    cudaMemcpyToSymbol(weights, filter, sizeof(weights), 0, cudaMemcpyDeviceToDevice);
    dim3 tiles((columns + WIDTH - 1) / WIDTH, (rows + PATCH_ROWS - 1) / PATCH_ROWS);
    if (columns % 4 == 0) {
        convolution<true><<<tiles, THREADS>>>({in, rows, columns}, {out, rows, columns});
    } else {
        convolution<false><<<tiles, THREADS>>>({in, rows, columns}, {out, rows, columns});
    }
}
