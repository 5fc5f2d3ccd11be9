// Matrix product of halves, as a pipeline.
//
// One warp owns 64 x 64 elements, as warp_tiles.cuh describes. There are tiles for several steps, which
// are used in turn: one is multiplied while the others are on their way.
#pragma once

#include "warp_tiles.cuh"

extern __shared__ Tiles stages[];

template <int STAGES>
__global__ void __launch_bounds__(THREADS) matmul_half(HalfMatrix a, HalfMatrix b, float* c) {
    int steps = (a.columns + STEP - 1) / STEP;
    // Waiting goes by batches of copies, so a step past the end has a batch too, with nothing in it.
    auto start = [&](int step) {
        if (step < steps) stages[step % STAGES].start_filling(a, b, step * STEP);
        __pipeline_commit();
    };

    WarpTile mine;
    for (int step = 0; step < STAGES - 1; step++) start(step);
    for (int step = 0; step < steps; step++) {
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads();  // this step's tiles are full, and nobody is still reading the last step's
        start(step + STAGES - 1);
        mine.add_product(stages[step % STAGES]);
    }
    mine.store(c, a.rows, b.columns);
}

template <int STAGES>
void launch_with(HalfMatrix a, HalfMatrix b, float* c) {
    constexpr int BYTES = STAGES * sizeof(Tiles);
    cudaFuncSetAttribute(matmul_half<STAGES>, cudaFuncAttributeMaxDynamicSharedMemorySize, BYTES);
    dim3 tiles((b.columns + WIDTH - 1) / WIDTH, (a.rows + HEIGHT - 1) / HEIGHT);
    matmul_half<STAGES><<<tiles, THREADS, BYTES>>>(a, b, c);
}

inline void launch_pipeline(HalfMatrix a, HalfMatrix b, float* c) {
    int room;
    cudaDeviceGetAttribute(&room, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    if (room >= 4 * sizeof(Tiles)) {
        launch_with<4>(a, b, c);
    } else {
        launch_with<2>(a, b, c);
    }
}
