// Has every thread of a one-dimensional grid say who it is, for the lessons' tables and pictures.
// One thread owns one entry, in the order in which `vector_add` hands out elements.
//
// Handout: docs/student/course/lab.md

struct Identity {
    unsigned block;
    unsigned thread;  // within the block
    unsigned warp;    // within the block
    unsigned lane;    // within the warp
};

__global__ void census(Identity* threads) {
    // Threads are numbered along x first, and each run of 32 is a warp.
    unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    unsigned per_block = blockDim.x * blockDim.y * blockDim.z;
    threads[blockIdx.x * per_block + thread] = {blockIdx.x, thread, thread / 32, thread % 32};
}
