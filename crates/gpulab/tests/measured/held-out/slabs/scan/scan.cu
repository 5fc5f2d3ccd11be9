// Scans the array a slab at a time, where a slab is the most that two levels of blocks can take.
//
// One thread owns one element. For each slab of 512 x 512 elements, 512 blocks scan their own parts,
// one block scans their totals, and a third launch adds those back. The sum of the earlier slabs
// stays on the device, so the host never waits.

#include "block_scan.cuh"

constexpr int THREADS = 512;
constexpr int SLAB = THREADS * THREADS;

__global__ void scan_blocks(int* data, int n, unsigned* totals) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    BlockSums sums = block_exclusive_scan<THREADS>(i < n ? data[i] : 0);
    if (i < n) data[i] = sums.before;
    if (threadIdx.x == 0) totals[blockIdx.x] = sums.total;
}

__global__ void scan_totals(unsigned* totals, int blocks, unsigned* carry) {
    unsigned earlier = *carry;  // read before the scan's barriers, and written after them
    BlockSums sums = block_exclusive_scan<THREADS>(threadIdx.x < blocks ? totals[threadIdx.x] : 0);
    if (threadIdx.x < blocks) totals[threadIdx.x] = earlier + sums.before;
    if (threadIdx.x == 0) *carry = earlier + sums.total;
}

__global__ void add_totals(int* data, int n, const unsigned* totals) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) data[i] += totals[blockIdx.x];
}

void exclusive_scan(int* input, int N, int* result) {
    unsigned* totals;
    unsigned* carry;
    cudaMalloc(&totals, sizeof(unsigned) * THREADS);
    cudaMalloc(&carry, sizeof(unsigned));
    cudaMemset(carry, 0, sizeof(unsigned));
    for (int first = 0; first < N; first += SLAB) {
        int n = min(SLAB, N - first);
        int blocks = (n + THREADS - 1) / THREADS;
        scan_blocks<<<blocks, THREADS>>>(result + first, n, totals);
        scan_totals<<<1, THREADS>>>(totals, blocks, carry);
        add_totals<<<blocks, THREADS>>>(result + first, n, totals);
    }
    cudaFree(totals);
    cudaFree(carry);
}
