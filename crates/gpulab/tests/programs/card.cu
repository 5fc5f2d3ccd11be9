// What a program can ask about the card and its kernels, and a cooperative launch that is sized by it.
#include <cooperative_groups.h>

#include "check.h"

__global__ void reverse(int* data, int* reversed) {
    auto grid = cooperative_groups::this_grid();
    data[grid.thread_rank()] = grid.thread_rank();
    grid.sync();
    reversed[grid.thread_rank()] = data[grid.size() - 1 - grid.thread_rank()];
}

__global__ void __launch_bounds__(512) tiled(float* out) {
    __shared__ float tile[3000];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

int main() {
    cudaDeviceProp p;
    CHECK(cudaGetDeviceProperties(&p, 0));
    printf("%d.%d, %d SMs of %d threads, %d blocks, %d registers and %zu bytes\n", p.major, p.minor, p.multiProcessorCount, p.maxThreadsPerMultiProcessor, p.maxBlocksPerMultiProcessor, p.regsPerMultiprocessor, p.sharedMemPerMultiprocessor);
    printf("blocks of %d threads, %d deep, and %zu or %zu bytes\n", p.maxThreadsPerBlock, p.maxThreadsDim[2], p.sharedMemPerBlock, p.sharedMemPerBlockOptin);
    printf("L2 %d, bus %d, constants %zu, grid %d x %d\n", p.l2CacheSize, p.memoryBusWidth, p.totalConstMem, p.maxGridSize[0], p.maxGridSize[1]);
    for (auto attribute : {cudaDevAttrClockRate, cudaDevAttrMemoryClockRate, cudaDevAttrCooperativeLaunch, cudaDevAttrConcurrentManagedAccess, cudaDevAttrTextureAlignment}) {
        int value;
        CHECK(cudaDeviceGetAttribute(&value, attribute, 0));
        printf("attribute %d is %d\n", attribute, value);
    }

    cudaFuncAttributes kernel;
    int blocks, threads;
    CHECK(cudaFuncGetAttributes(&kernel, tiled));
    printf("%zu static and %d dynamic bytes, %d threads\n", kernel.sharedSizeBytes, kernel.maxDynamicSharedSizeBytes, kernel.maxThreadsPerBlock);
    for (int dynamic : {0, 30000, 60000}) {
        CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 64, dynamic));
        printf("%d blocks fit\n", blocks);
    }
    CHECK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, tiled));
    printf("best is %d of %d\n", blocks, threads);

    int *data, *reversed, first, n = p.multiProcessorCount * 64;
    CHECK(cudaMalloc(&data, n * sizeof(int)));
    CHECK(cudaMalloc(&reversed, n * sizeof(int)));
    void* arguments[] = {&data, &reversed};
    CHECK(cudaLaunchCooperativeKernel(reverse, p.multiProcessorCount, 64, arguments));
    CHECK(cudaMemcpy(&first, reversed, sizeof first, cudaMemcpyDeviceToHost));
    printf("first %d\n", first);
    CHECK(cudaDeviceReset());
}
