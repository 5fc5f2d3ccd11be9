// Attention that hides its copies behind its products.
//
// One warp owns 32 queries, as queries.cuh describes. The tiles of k and v are never needed at once. So v is
// fetched while the keys are weighed, and the next k while the values are added.
#pragma once

#include "queries.cuh"

extern __shared__ Tiles room[];

__global__ void __launch_bounds__(THREADS)
attention(const half* q, const half* k, const half* v, half* out, int n) {
    Tiles& tiles = room[0];
    Queries queries;
    tiles.q.start_filling<THREADS>(head_of(q, n), blockIdx.x * QUERIES, 0);
    tiles.k.start_filling<THREADS>(head_of(k, n), 0, 0);
    for (int first = 0; first < n; first += KEYS) {
        finish_filling();  // k is full, and nobody is still reading v
        tiles.v.start_filling<THREADS>(head_of(v, n), first, 0);
        queries.weigh_keys(tiles, n - first);

        finish_filling();  // v is full, and nobody is still reading k
        if (first + KEYS < n) tiles.k.start_filling<THREADS>(head_of(k, n), first + KEYS, 0);
        queries.add_values(tiles);
    }
    queries.store(out, n);
}

inline void launch_overlap(const half* q, const half* k, const half* v, half* out, int heads, int n) {
    // The tiles are more than the 48 KiB that a block gets without asking.
    cudaFuncSetAttribute(attention, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Tiles));
    attention<<<dim3((n + QUERIES - 1) / QUERIES, heads), THREADS, sizeof(Tiles)>>>(q, k, v, out, n);
}
