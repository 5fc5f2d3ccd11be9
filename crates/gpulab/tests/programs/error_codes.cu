// A program is handed the card's error codes and carries on. These it looks at, so they are warnings.
// warning: 2,048 threads
// warning: has no blocks
// warning: has opted in to
// warning: cooperative launch
// warning: out of memory
// warning: no device 1
#include "check.h"

__global__ void idle() {}

static void show(cudaError_t error) { printf("%d %s: %s\n", error, cudaGetErrorName(error), cudaGetErrorString(error)); }

int main() {
    idle<<<1, 2048>>>();
    show(cudaPeekAtLastError());
    show(cudaGetLastError());
    show(cudaGetLastError());
    idle<<<0, 1>>>();
    show(cudaGetLastError());
    idle<<<1, 1, 60000>>>();
    show(cudaGetLastError());
    CHECK(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
    idle<<<1, 1, 60000>>>();
    show(cudaGetLastError());
    show(cudaLaunchCooperativeKernel(idle, 100000, 256, nullptr));
    void* all;
    show(cudaMalloc(&all, 1ull << 50));
    show(cudaSetDevice(1));
    show(cudaDeviceSynchronize());
}
