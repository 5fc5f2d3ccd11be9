// Copies of a product's factors that are padded with zeros to whole tiles, and in one case transposed.
#pragma once

#include "matrix.cuh"

constexpr int PACKING_THREADS = 256;
constexpr int SQUARE = 64;

// One thread owns four floats of the copy.
__global__ void pad(Input<false> from, Output<true> to) {
    int column = 4 * (blockIdx.y * PACKING_THREADS + threadIdx.x);
    to.store(blockIdx.x, column, from.load(blockIdx.x, column));
}

// One block owns one square. The copy's rows must be whole squares long.
__global__ void pad_and_turn(Input<false> from, Output<true> to) {
    constexpr int ROWS_AT_ONCE = PACKING_THREADS / SQUARE;
    __shared__ float square[SQUARE][SQUARE + 1];  // padded, to spread a column over the banks
    int x = threadIdx.x % SQUARE, y = threadIdx.x / SQUARE, top = blockIdx.y * SQUARE, left = blockIdx.x * SQUARE;
    float mine[SQUARE / ROWS_AT_ONCE];  // all its loads start before it waits for any
#pragma unroll
    for (int i = 0; i < SQUARE; i += ROWS_AT_ONCE) {
        int row = top + i + y, column = left + x;
        mine[i / ROWS_AT_ONCE] = from.has(row, column) ? from.elements[row * from.columns + column] : 0;
    }
#pragma unroll
    for (int i = 0; i < SQUARE; i += ROWS_AT_ONCE) square[i + y][x] = mine[i / ROWS_AT_ONCE];
    __syncthreads();  // the square is full
#pragma unroll
    for (int i = 0; i < SQUARE; i += ROWS_AT_ONCE) {
        int row = left + i + y;
        if (row < to.rows) to.elements[row * to.columns + top + x] = square[x][i + y];
    }
}

// Gives a copy of so many rows and columns, for the caller to free.
template <bool TURNED>
float* packed(Input<false> from, int rows, int columns) {
    float* copy;
    cudaMalloc(&copy, sizeof(float) * rows * columns);
    if (TURNED) {
        dim3 squares((rows + SQUARE - 1) / SQUARE, columns / SQUARE);
        pad_and_turn<<<squares, PACKING_THREADS>>>(from, {copy, rows, columns});
    } else {
        dim3 stretches(rows, (columns / 4 + PACKING_THREADS - 1) / PACKING_THREADS);
        pad<<<stretches, PACKING_THREADS>>>(from, {copy, rows, columns});
    }
    return copy;
}
