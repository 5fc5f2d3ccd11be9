// Matrix product that loads the next step while it multiplies this one.
//
// One thread owns 8 x 8 elements, as patch.cuh describes. In the wide rung a block does nothing while
// it waits for global memory. Here it asks for the next tiles first, and needs them only after 512
// multiply-adds. They go into a second pair of tiles, which also spares one of the two barriers.

#include "../wide/steps.cuh"

// Two blocks fit on an SM only if a thread keeps to 128 registers.
template <bool ALIGNED>
__global__ void __launch_bounds__(THREADS, 2) matmul(Input<ALIGNED> a, Input<ALIGNED> b, Output<ALIGNED> c) {
    __shared__ Tiles tiles[2];
    Patch<2> patch;
    Fetched next(a, b, 0);
    for (int first = 0, turn = 0; first < a.columns; first += STEP, turn ^= 1) {
        next.put_in(tiles[turn]);
        __syncthreads();  // this pair is full, and nobody is still reading the other
        next = Fetched(a, b, first + STEP);
        add_product(patch, tiles[turn]);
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
