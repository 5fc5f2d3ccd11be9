// Histogram: counts[v] is how many of the n bytes of `in` have the value v.
//
// The grid has at most MAX_BLOCKS blocks, however long `in` is, so a thread may own many bytes.
// A block has as many threads as there are bins.
//
// Handout: docs/student/course/histogram.md

constexpr int BINS = 256;
constexpr int THREADS = BINS;
constexpr int MAX_BLOCKS = 1024;

// `counts` starts as zeros.
__global__ void histogram(const unsigned char* in, unsigned* counts, int n) {
    // TASK: Count the bytes. Get it right first, with atomicAdd straight on `counts`. Then make it
    //       fast: give the block bins of its own in shared memory, and add them to `counts` at the end.
    __shared__ unsigned bins[BINS];
    int bin = threadIdx.x;
    bins[bin] = 0;
    __syncthreads();  // the bins are clear
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) {
        atomicAdd(&bins[in[i]], 1);
    }
    __syncthreads();  // every byte is counted
    atomicAdd(&counts[bin], bins[bin]);
    // END TASK
}

// You may change this too. Its arrays are in device memory, and `counts` starts as garbage.
void launch_histogram(const unsigned char* in, unsigned* counts, int n) {
    cudaMemset(counts, 0, BINS * sizeof(unsigned));
    if (n == 0) return;
    int blocks = min((n + THREADS - 1) / THREADS, MAX_BLOCKS);
    histogram<<<blocks, THREADS>>>(in, counts, n);
}
