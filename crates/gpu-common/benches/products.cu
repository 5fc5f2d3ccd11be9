// c = a × b for square matrices of halves. A block makes a 32 x 32 tile of c, through tiles of a
// and b in shared memory, and the two kernels differ only in how they multiply those.
#include <mma.h>

constexpr int TILE = 32;
constexpr int PITCH = TILE + 8;  // Spreads the eight rows of a matrix load over all the banks.

// Calls `multiply` on each pair of tiles in turn.
template <class Multiply>
__device__ void for_each_pair(const half* a, const half* b, int n, Multiply multiply) {
    __shared__ __align__(32) half left[TILE][PITCH], right[TILE][PITCH];
    for (int start = 0; start < n; start += TILE) {
        for (int row = threadIdx.y; row < TILE; row += blockDim.y) {
            left[row][threadIdx.x] = a[(blockIdx.y * TILE + row) * n + start + threadIdx.x];
            right[row][threadIdx.x] = b[(start + row) * n + blockIdx.x * TILE + threadIdx.x];
        }
        __syncthreads();  // The tiles are whole.
        multiply(left, right);
        __syncthreads();  // They have been read before they are replaced.
    }
}

// Blocks of 32 x 32. A thread owns one element.
__global__ void plain_tiles(const half* a, const half* b, float* c, int n) {
    float sum = 0;
    for_each_pair(a, b, n, [&](auto left, auto right) {
        for (int k = 0; k < TILE; k++) sum += float(left[threadIdx.y][k]) * float(right[k][threadIdx.x]);
    });
    c[(blockIdx.y * TILE + threadIdx.y) * n + blockIdx.x * TILE + threadIdx.x] = sum;
}

// Blocks of 32 x 4. A warp owns a quarter of the tile.
__global__ void tensor_cores(const half* a, const half* b, float* c, int n) {
    using namespace nvcuda::wmma;
    const int row = threadIdx.y / 2 * 16, column = threadIdx.y % 2 * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> rows;
    fragment<matrix_b, 16, 16, 16, half, row_major> columns;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0);
    for_each_pair(a, b, n, [&](auto left, auto right) {
        for (int k = 0; k < TILE; k += 16) {
            load_matrix_sync(rows, &left[row][k], PITCH);
            load_matrix_sync(columns, &right[k][column], PITCH);
            mma_sync(sums, rows, columns, sums);
        }
    });
    store_matrix_sync(&c[(blockIdx.y * TILE + row) * n + blockIdx.x * TILE + column], sums, n, mem_row_major);
}
