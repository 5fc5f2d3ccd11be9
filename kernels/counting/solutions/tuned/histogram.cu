// Histogram, with a copy of the bins for each lane.
//
// One thread owns every so many runs of sixteen bytes. In the wide rung, 32 random bins fall three or
// four deep in the worst bank, and a warp's addition takes that many turns. Here lane l of every warp
// counts in column l, which lies all in bank l. So an addition takes one turn, whatever the bytes are.

#include "elements.cuh"
#include "warp.cuh"

constexpr int BINS = 256;
constexpr int THREADS = 1024;
constexpr int BLOCKS_AN_SM = 2;  // enough to fill it: any more would only be more bins to clear and add up

__global__ void __launch_bounds__(THREADS)
histogram(const unsigned char* __restrict__ in, unsigned* __restrict__ counts, int n) {
    __shared__ unsigned bins[BINS][WARP_LANES];
    int lane = lane_index();
    for (int bin = warp_index(); bin < BINS; bin += THREADS / WARP_LANES) bins[bin][lane] = 0;
    __syncthreads();  // the bins are clear
    for_each_element(in, n, [&](unsigned value) { atomicAdd(&bins[value][lane], 1); });
    __syncthreads();  // every byte is counted

    int bin = threadIdx.x;
    if (bin >= BINS) return;
    unsigned total = 0;
    // Each lane starts at its own column, so that no two read one bank at once.
    for (int k = 0; k < WARP_LANES; k++) total += bins[bin][(lane + k) % WARP_LANES];
    atomicAdd(&counts[bin], total);
}

void launch_histogram(const unsigned char* in, unsigned* counts, int n) {
    cudaMemset(counts, 0, BINS * sizeof(unsigned));
    if (n == 0) return;
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    histogram<<<min((n + THREADS - 1) / THREADS, BLOCKS_AN_SM * sms), THREADS>>>(in, counts, n);
}
