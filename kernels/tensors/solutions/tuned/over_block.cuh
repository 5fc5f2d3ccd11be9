// The greatest of a float, or its sum, over a one-dimensional block of whole warps.
#pragma once

#include "warp.cuh"

constexpr float LOWEST = -3.402823466e38f;

struct Greatest {
    static constexpr float OF_NOTHING = LOWEST;
    __device__ static float of(float a, float b) { return fmaxf(a, b); }
};

struct Sum {
    static constexpr float OF_NOTHING = 0;
    __device__ static float of(float a, float b) { return a + b; }
};

template <class Join>
__device__ inline float over_warp(float value) {
#pragma unroll
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2) {
        value = Join::of(value, __shfl_xor_sync(EVERY_LANE, value, distance));
    }
    return value;
}

// Every thread must call it, and gets the answer. A barrier must stand between two calls with one `Join`.
template <class Join>
__device__ inline float over_block(float value) {
    __shared__ float of_warp[WARP_LANES];
    value = over_warp<Join>(value);
    if (lane_index() == 0) of_warp[warp_index()] = value;
    __syncthreads();  // every warp's value is in place
    return over_warp<Join>(lane_index() < blockDim.x / WARP_LANES ? of_warp[lane_index()] : Join::OF_NOTHING);
}
