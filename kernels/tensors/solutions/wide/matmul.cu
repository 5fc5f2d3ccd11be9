// Matrix product with larger patches, and wider loads.
//
// The reference reads shared memory once for every two multiply-adds. Here one thread owns 8 x 8
// elements and reads four floats at once, which makes it once for every sixteen. Read patch.cuh and steps.cuh.

#include "steps.cuh"

template <bool ALIGNED>
__global__ void __launch_bounds__(THREADS) matmul(Input<ALIGNED> a, Input<ALIGNED> b, Output<ALIGNED> c) {
    __shared__ Tiles tiles;
    Patch<2> patch;
    for (int first = 0; first < a.columns; first += STEP) {
        Fetched(a, b, first).put_in(tiles);
        __syncthreads();  // the tiles are full
        add_product(patch, tiles);
        __syncthreads();  // nobody is still reading them
    }
    patch.store(c);
}

void launch_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    if (m == 0 || n == 0) return;
    dim3 tiles((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    if (n % 4 == 0 && k % 4 == 0) {
        matmul<true><<<tiles, THREADS>>>({a, m, k}, {b, k, n}, {c, m, n});
    } else {
        matmul<false><<<tiles, THREADS>>>({a, m, k}, {b, k, n}, {c, m, n});
    }
}
