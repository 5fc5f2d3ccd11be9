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
    // TASK: Go along k a tile at a time, with this warp's sums in fragments. Then store them in `c_tile`,
    //       and copy to `c` what lies inside it.
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    int down = warp_index() / 2 * 2 * SIDE, across = warp_index() % 2 * 2 * SIDE;
    Sums sums[2][2];
    for (int f = 0; f < 4; f++) wmma::fill_fragment(sums[f / 2][f % 2], 0);

    for (int first = 0; first < k; first += TILE) {
        fill_tile(a_tile, a, m, k, top, first);
        fill_tile(b_tile, b, k, n, first, left);
        __syncthreads();  // both tiles are full
        for (int i = 0; i < TILE; i += SIDE) {
            FragmentOfA from_a[2];
            FragmentOfB from_b[2];
            for (int p = 0; p < 2; p++) {
                wmma::load_matrix_sync(from_a[p], &a_tile[down + p * SIDE][i], PITCH);
                wmma::load_matrix_sync(from_b[p], &b_tile[i][across + p * SIDE], PITCH);
            }
            for (int p = 0; p < 2; p++) {
                for (int q = 0; q < 2; q++) wmma::mma_sync(sums[p][q], from_a[p], from_b[q], sums[p][q]);
            }
        }
        __syncthreads();  // nobody is still reading them
    }

    for (int f = 0; f < 4; f++) {
        float* corner = &c_tile[down + f / 2 * SIDE][across + f % 2 * SIDE];
        wmma::store_matrix_sync(corner, sums[f / 2][f % 2], PITCH, wmma::mem_row_major);
    }
    __syncthreads();  // all the sums are in place
    int x = threadIdx.x % TILE;
    for (int y = threadIdx.x / TILE; y < TILE; y += THREADS / TILE) {
        if (top + y < m && left + x < n) c[(top + y) * n + left + x] = c_tile[y][x];
    }
    // END TASK
}

// You may change this too. Its arrays are in device memory.
void launch_matmul_half(const half* a, const half* b, float* c, int m, int n, int k) {
    if (m == 0 || n == 0) return;
    dim3 tiles((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    matmul_half<<<tiles, THREADS>>>(a, b, c, m, n, k);
}
