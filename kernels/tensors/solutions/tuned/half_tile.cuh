// A tile of halves in shared memory, which is filled by asynchronous copies and read as fragments.
//
// Both move chunks of 16 bytes. A square's eight chunks lie one under another, and would share their
// banks. So the tile is swizzled: a chunk's place in its row is XORed with the row's number. That spreads
// a column over all the banks, as padding would, but wastes no room.
#pragma once

#include <cuda_pipeline.h>

#include "mma.cuh"

constexpr int CHUNK = 8;  // halves

// A matrix in global memory, stored row after row.
struct HalfMatrix {
    const half* elements;
    int rows, columns;
};

template <int ROWS, int COLUMNS>
struct HalfTile {
    static constexpr int CHUNKS = COLUMNS / CHUNK;
    // The banks are eight chunks wide, so shorter rows lie side by side and need less of a shuffle.
    static constexpr int PLACES = CHUNKS < 8 ? CHUNKS : 8;

    uint4 chunks[ROWS * CHUNKS];

    __device__ static int place(int row, int chunk) {
#ifndef UNSWIZZLED
        chunk ^= row % 8 / (8 / PLACES);
#endif
        return row * CHUNKS + chunk;
    }

    // Starts to copy the tile whose corner is (top, left), with zeros for what is outside the matrix. All
    // THREADS call it. It is full once each has waited for its copies and then passed a barrier.
    template <int THREADS>
    __device__ void start_filling(HalfMatrix from, int top, int left) {
        constexpr int ROWS_AT_ONCE = THREADS / CHUNKS;
        int first_row = threadIdx.x / CHUNKS, chunk = threadIdx.x % CHUNKS, column = left + chunk * CHUNK;
        if (from.columns % CHUNK == 0 && top + ROWS <= from.rows && left + COLUMNS <= from.columns) {
            const half* source = from.elements + (top + first_row) * from.columns + column;
            uint4* target = chunks + place(first_row, chunk);
#pragma unroll
            for (int down = 0; down < ROWS; down += ROWS_AT_ONCE) {
                static_assert(ROWS_AT_ONCE % 8 == 0, "all of a thread's chunks are swizzled alike");
                __pipeline_memcpy_async(target + down * CHUNKS, source + down * from.columns, sizeof(uint4));
            }
            return;
        }
#pragma unroll 1
        for (int row = first_row; row < ROWS; row += ROWS_AT_ONCE) {
            fill_at_an_edge(chunks[place(row, chunk)], from, top + row, column);
        }
    }

    // The 16 x 16 elements from (top, left) on. Both are multiples of 16.
    template <bool TURNED = false>
    __device__ Fragment fragment(int top, int left) const {
        int row = lane_index() % 16, chunk = left / CHUNK + lane_index() / 16;
        return load_squares<TURNED>(chunks + top * CHUNKS + place(row, chunk));
    }

    __device__ static void fill_at_an_edge(uint4& chunk, HalfMatrix from, int row, int column) {
        int length = row < from.rows ? min(CHUNK, from.columns - column) : 0;
        int first = length > 0 ? row * from.columns + column : 0;
        if (length == CHUNK && from.columns % CHUNK == 0) {
            __pipeline_memcpy_async(&chunk, from.elements + first, sizeof(uint4));
        } else {
            half* halves = reinterpret_cast<half*>(&chunk);
            for (int i = 0; i < CHUNK; i++) halves[i] = i < length ? from.elements[first + i] : half(0.0f);
        }
    }
};

// Waits until every copy that the block has started has landed. It holds a barrier.
__device__ inline void finish_filling() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();  // the other threads' copies have landed too
}
