// A program as a tutorial of 2014 would write it, with calls that CUDA 13 no longer has.
#include <cuda_profiler_api.h>
#include <nvToolsExt.h>
#include <stdio.h>

__global__ void sum_and_vote(int* values) {
    int value = values[threadIdx.x], sum = value;
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down(sum, distance);
    unsigned thirds = __ballot(value % 3 == 0);
    int any = __any(value == 7), all = __all(value < 31), last = __shfl(value, 31);
    if (threadIdx.x == 0) printf("sum %d, ballot %08x, any %d, all %d, last %d\n", sum, thirds, any, all, last);
}

int main() {
    cudaDeviceProp card;
    cudaGetDeviceProperties(&card, 0);
    printf("clocks %d %d, overlap %d, mode %d, watchdog %d\n", card.clockRate > 500000,
           card.memoryClockRate > 500000, card.deviceOverlap, card.computeMode, card.kernelExecTimeoutEnabled);

    const size_t bytes = 32 * sizeof(int);
    int* values;
    cudaMallocManaged(&values, bytes);
    for (int i = 0; i < 32; i++) values[i] = i;
    cudaProfilerStart();
    nvtxRangePushA("sum");
    cudaMemAdvise(values, bytes, cudaMemAdviseSetReadMostly, 0);
    cudaMemPrefetchAsync(values, bytes, 0);
    sum_and_vote<<<1, 32>>>(values);
    cudaMemPrefetchAsync(values, bytes, cudaCpuDeviceId, 0);
    cudaThreadSynchronize();
    nvtxRangePop();
    cudaProfilerStop();
    cudaFree(values);
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
    cudaThreadExit();
}
