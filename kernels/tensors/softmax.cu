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
    // TODO: Return what is known of a's elements and b's together.
}

__device__ inline Partial join_over_warp(Partial mine) {
    // TODO: Join all 32 lanes' by shuffles, and return the result in every lane.
}

__global__ void softmax(const float* in, float* out, int columns) {
    // TODO: Go along the row once for its Partial, and once more to write it.
}

// You may change this too. Its arrays are in device memory.
void launch_softmax(const float* in, float* out, int rows, int columns) {
    if (rows > 0 && columns > 0) softmax<<<rows, THREADS>>>(in, out, columns);
}
