// Histogram, reading sixteen bytes at a time.
//
// One thread owns every so many runs of sixteen bytes, and then one bin. A warp of the reference asks
// for 32 bytes and then waits for them, which leaves the memory mostly idle. Here it asks for 512.

#include "../tuned/elements.cuh"

constexpr int BINS = 256;
constexpr int THREADS = BINS;
constexpr int MAX_BLOCKS = 1024;

__global__ void histogram(const unsigned char* in, unsigned* counts, int n) {
    __shared__ unsigned bins[BINS];
    bins[threadIdx.x] = 0;
    __syncthreads();  // the bins are clear
    for_each_element(in, n, [&](unsigned value) { atomicAdd(&bins[value], 1); });
    __syncthreads();  // every byte is counted
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

void launch_histogram(const unsigned char* in, unsigned* counts, int n) {
    cudaMemset(counts, 0, BINS * sizeof(unsigned));
    if (n > 0) histogram<<<min((n + THREADS - 1) / THREADS, MAX_BLOCKS), THREADS>>>(in, counts, n);
}
