// Softmax: each element x of a row becomes exp(x), over the sum of exp over that row. The matrices are
// `rows` x `columns`, and are stored row after row. exp(x) itself may be too large or small for a float.
//
// One block owns one row, which may be longer or shorter than the block.
//
// Handout: docs/student/course/softmax.md

#include "warp.cuh"

constexpr int THREADS = 256;
constexpr int WARPS = THREADS / WARP_LANES;
constexpr float LOWEST = -3.402823466e38f;

// What is known of some elements: the greatest, and the sum of exp(x - most) over them all.
struct Partial {
    float most = LOWEST;
    float sum = 0;
};

__device__ inline Partial join(Partial a, Partial b) {
    // TASK: Return what is known of a's elements and b's together.
    float most = fmaxf(a.most, b.most);
    return {most, a.sum * __expf(a.most - most) + b.sum * __expf(b.most - most)};
    // END TASK
}

__device__ inline Partial join_over_warp(Partial mine) {
    // TASK: Join all 32 lanes' by shuffles, and return the result in every lane.
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2) {
        float most = __shfl_xor_sync(EVERY_LANE, mine.most, distance);
        mine = join(mine, {most, __shfl_xor_sync(EVERY_LANE, mine.sum, distance)});
    }
    return mine;
    // END TASK
}

__global__ void softmax(const float* in, float* out, int columns) {
    // TASK: Go along the row once for its Partial, and once more to write it.
    __shared__ float mosts[WARPS], sums[WARPS];
    in += blockIdx.x * columns;
    out += blockIdx.x * columns;

    Partial mine;
    for (int i = threadIdx.x; i < columns; i += THREADS) mine = join(mine, {in[i], 1});
    mine = join_over_warp(mine);
    if (lane_index() == 0) {
        mosts[warp_index()] = mine.most;
        sums[warp_index()] = mine.sum;
    }
    __syncthreads();  // every warp's share is in place

    Partial row;
    for (int warp = 0; warp < WARPS; warp++) row = join(row, {mosts[warp], sums[warp]});
    float scale = 1 / row.sum;
    for (int i = threadIdx.x; i < columns; i += THREADS) out[i] = __expf(in[i] - row.most) * scale;
    // END TASK
}

// You may change this too. Its arrays are in device memory.
void launch_softmax(const float* in, float* out, int rows, int columns) {
    if (rows > 0 && columns > 0) softmax<<<rows, THREADS>>>(in, out, columns);
}
