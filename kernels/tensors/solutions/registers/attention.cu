// Attention with no scores in shared memory.
//
// The reference stores each score, reads it twice, stores its weight and loads that again. Here mma takes
// the place of wmma, and they never leave the registers. queries.cuh has the steps.

#include "../tuned/queries.cuh"

extern __shared__ Tiles room[];

__global__ void __launch_bounds__(THREADS)
attention(const half* q, const half* k, const half* v, half* out, int n) {
    Tiles& tiles = room[0];
    Queries queries;
    tiles.q.start_filling<THREADS>(head_of(q, n), blockIdx.x * QUERIES, 0);
    for (int first = 0; first < n; first += KEYS) {
        tiles.k.start_filling<THREADS>(head_of(k, n), first, 0);
        tiles.v.start_filling<THREADS>(head_of(v, n), first, 0);
        finish_filling();
        queries.weigh_keys(tiles, n - first);
        queries.add_values(tiles);
        __syncthreads();  // nobody is still reading k or v
    }
    queries.store(out, n);
}

void launch_attention(const half* q, const half* k, const half* v, half* out, int heads, int n) {
    if (heads == 0 || n == 0) return;
    // The tiles are more than the 48 KiB that a block gets without asking.
    cudaFuncSetAttribute(attention, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Tiles));
    attention<<<dim3((n + QUERIES - 1) / QUERIES, heads), THREADS, sizeof(Tiles)>>>(q, k, v, out, n);
}
