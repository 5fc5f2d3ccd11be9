// Histogram, with a private copy of the counters for each block.
//
// One thread owns one byte, and then one bin. The global rung has the whole card queue for a counter;
// here only a block does. But a block counts no more bytes than it has bins, so handing its counts on
// costs nearly as much as it saved. The reference mends that.

constexpr int BINS = 256;
constexpr int THREADS = BINS;

__global__ void histogram(const unsigned char* in, unsigned* counts, int n) {
    __shared__ unsigned bins[BINS];
    int i = blockIdx.x * THREADS + threadIdx.x, bin = threadIdx.x;
    bins[bin] = 0;
    __syncthreads();  // the bins are clear
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();  // every byte is counted
    if (bins[bin] > 0) atomicAdd(&counts[bin], bins[bin]);
}

void launch_histogram(const unsigned char* in, unsigned* counts, int n) {
    cudaMemset(counts, 0, BINS * sizeof(unsigned));
    if (n > 0) histogram<<<(n + THREADS - 1) / THREADS, THREADS>>>(in, counts, n);
}
