// Matrix product on the tensor cores: c = a b, where a is m x k, b is k x n and c is m x n. All are
// stored row after row. The factors are halves, and the sums must be kept as floats.
//
// One block of four warps owns a tile of TILE x TILE elements of c, and one warp a quarter of that,
// which is 2 x 2 fragments. Tiles on the right and bottom edges may hang over c.
//
// Handout: docs/student/course/matmul_half.md

#include <mma.h>

#include "warp.cuh"

using namespace nvcuda;

constexpr int SIDE = 16;  // of a fragment
constexpr int TILE = 4 * SIDE;
constexpr int THREADS = 4 * WARP_LANES;
constexpr int PITCH = TILE + 8;  // the spare columns spread a fragment's rows over the banks

using FragmentOfA = wmma::fragment<wmma::matrix_a, SIDE, SIDE, SIDE, half, wmma::row_major>;
using FragmentOfB = wmma::fragment<wmma::matrix_b, SIDE, SIDE, SIDE, half, wmma::row_major>;
using Sums = wmma::fragment<wmma::accumulator, SIDE, SIDE, SIDE, float>;

// Copies the TILE x TILE elements from (top, left) on, with zeros for those outside the matrix. The whole
// block calls it. Where it can, a thread moves 16 bytes at a time.
__device__ inline void fill_tile(half (*tile)[PITCH], const half* matrix, int rows, int columns, int top,
                                 int left) {
    constexpr int CHUNK = sizeof(uint4) / sizeof(half), CHUNKS = TILE / CHUNK;
    if (columns % CHUNK == 0 && top + TILE <= rows && left + TILE <= columns) {
        for (int down = 0; down < TILE; down += THREADS / CHUNKS) {
            int y = down + threadIdx.x / CHUNKS, x = threadIdx.x % CHUNKS * CHUNK;
            auto chunk = reinterpret_cast<const uint4*>(matrix + (top + y) * columns + left + x);
            *reinterpret_cast<uint4*>(&tile[y][x]) = *chunk;
        }
        return;
    }
    for (int y = threadIdx.x / TILE, x = threadIdx.x % TILE; y < TILE; y += THREADS / TILE) {
        bool is_inside = top + y < rows && left + x < columns;
        tile[y][x] = is_inside ? matrix[(top + y) * columns + left + x] : half(0.0f);
    }
}

__global__ void matmul_half(const half* a, const half* b, float* c, int m, int n, int k) {
    alignas(32) __shared__ half a_tile[TILE][PITCH], b_tile[TILE][PITCH];
    alignas(32) __shared__ float c_tile[TILE][PITCH];
    // TODO: Go along k a tile at a time, with this warp's sums in fragments. Then store them in `c_tile`,
    //       and copy to `c` what lies inside it.
}

// You may change this too. Its arrays are in device memory.
void launch_matmul_half(const half* a, const half* b, float* c, int m, int n, int k) {
    if (m == 0 || n == 0) return;
    dim3 tiles((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    matmul_half<<<tiles, THREADS>>>(a, b, c, m, n, k);
}
