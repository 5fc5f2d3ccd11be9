// Matrix product on the tensor cores, one fragment at a time.
//
// One block is one warp, and owns 16 x 16 elements of c. The factors pass through shared memory, where
// they can be made up with zeros to whole fragments. Each product needs 512 numbers to be loaded first,
// so the tensor cores are nearly always idle.

#include <mma.h>

using namespace nvcuda;

constexpr int SIDE = 16;
constexpr int THREADS = 32;

__global__ void matmul_half(const half* a, const half* b, float* c, int m, int n, int k) {
    alignas(32) __shared__ half a_tile[SIDE][SIDE], b_tile[SIDE][SIDE];
    alignas(32) __shared__ float c_tile[SIDE][SIDE];
    int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE, x = threadIdx.x % SIDE;
    wmma::fragment<wmma::matrix_a, SIDE, SIDE, SIDE, half, wmma::row_major> from_a;
    wmma::fragment<wmma::matrix_b, SIDE, SIDE, SIDE, half, wmma::row_major> from_b;
    wmma::fragment<wmma::accumulator, SIDE, SIDE, SIDE, float> sums;
    wmma::fill_fragment(sums, 0);

    for (int first = 0; first < k; first += SIDE) {
        for (int y = threadIdx.x / SIDE; y < SIDE; y += THREADS / SIDE) {
            a_tile[y][x] = top + y < m && first + x < k ? a[(top + y) * k + first + x] : half(0.0f);
            b_tile[y][x] = first + y < k && left + x < n ? b[(first + y) * n + left + x] : half(0.0f);
        }
        __syncwarp();  // both tiles are full
        wmma::load_matrix_sync(from_a, a_tile[0], SIDE);
        wmma::load_matrix_sync(from_b, b_tile[0], SIDE);
        wmma::mma_sync(sums, from_a, from_b, sums);
        __syncwarp();  // nobody is still reading them
    }

    wmma::store_matrix_sync(c_tile[0], sums, SIDE, wmma::mem_row_major);
    __syncwarp();  // the sums are in place
    for (int y = threadIdx.x / SIDE; y < SIDE; y += THREADS / SIDE) {
        if (top + y < m && left + x < n) c[(top + y) * n + left + x] = c_tile[y][x];
    }
}

void launch_matmul_half(const half* a, const half* b, float* c, int m, int n, int k) {
    if (m == 0 || n == 0) return;
    matmul_half<<<dim3((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE), THREADS>>>(a, b, c, m, n, k);
}
