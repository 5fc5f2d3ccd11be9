// This file has nothing for the host, so only the kernel's needs can draw it out of an archive.
#include "ramp.cuh"

__constant__ int slope = 3;
__device__ int calls;
static __device__ int offset = 100;

__device__ int ramp(int x) {
    atomicAdd(&calls, 1);
    return slope * x + offset;
}
