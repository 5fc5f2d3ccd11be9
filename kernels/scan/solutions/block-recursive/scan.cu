// Exclusive scan, a block at a time.
//
// The reference goes through device memory at every level of its tree, with a launch for each. But
// the threads of one block can wait for one another, and so scan a whole chunk in a single pass:
//
//     input      3 1 2 | 4 0 1 | 2 2      one block owns one chunk
//     chunks     0 3 4 | 0 4 4 | 0 2      scan_chunks, which also notes each chunk's total
//     totals     6       5       4
//     offsets    0       6       11       the same problem, a thousand times smaller
//     result     0 3 4 | 6 10 10 | 11 13  add_offsets

#include "block_scan.cuh"

constexpr int THREADS = 256;
constexpr int RUN = 4;  // one thread owns this many neighbouring elements
constexpr int CHUNK = THREADS * RUN;

// `input` and `result` may be one array: each thread reads its own run before it writes it.
__global__ void scan_chunks(const int* input, int n, int* result, int* totals) {
    int first = blockIdx.x * CHUNK + threadIdx.x * RUN;
    unsigned before[RUN];  // unsigned, because that wraps round where int may not overflow
    unsigned sum = 0;
    for (int i = 0; i < RUN; i++) {
        before[i] = sum;
        if (first + i < n) sum += input[first + i];
    }

    BlockSums sums = block_exclusive_scan<THREADS>(sum);
    for (int i = 0; i < RUN && first + i < n; i++) result[first + i] = sums.before + before[i];
    if (threadIdx.x == 0) totals[blockIdx.x] = sums.total;
}

__global__ void add_offsets(int* result, int n, const int* offsets) {
    unsigned offset = offsets[blockIdx.x];
    int end = min(n, int(blockIdx.x + 1) * CHUNK);
    for (int i = blockIdx.x * CHUNK + threadIdx.x; i < end; i += THREADS) result[i] += offset;
}

// Launches on one stream run in order, so nothing here has to wait for the device.
void exclusive_scan(int* input, int N, int* result) {
    if (N == 0) return;
    int chunks = (N + CHUNK - 1) / CHUNK;
    int* totals;
    cudaMalloc(&totals, chunks * sizeof(int));

    scan_chunks<<<chunks, THREADS>>>(input, N, result, totals);
    if (chunks > 1) {
        exclusive_scan(totals, chunks, totals);
        add_offsets<<<chunks, THREADS>>>(result, N, totals);
    }
    cudaFree(totals);
}
