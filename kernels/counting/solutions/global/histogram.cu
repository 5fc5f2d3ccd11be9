// Histogram, with every addition made in global memory.
//
// One thread owns one byte. The whole card shares 256 counters, and the additions to any one of them
// take turns. So nearly all of the time goes on waiting.

constexpr int BINS = 256;
constexpr int THREADS = 256;

__global__ void histogram(const unsigned char* in, unsigned* counts, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) atomicAdd(&counts[in[i]], 1);
}

void launch_histogram(const unsigned char* in, unsigned* counts, int n) {
    cudaMemset(counts, 0, BINS * sizeof(unsigned));
    if (n > 0) histogram<<<(n + THREADS - 1) / THREADS, THREADS>>>(in, counts, n);
}
