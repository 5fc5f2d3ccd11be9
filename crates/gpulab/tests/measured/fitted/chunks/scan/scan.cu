// Scans with one thread for each chunk of 64 elements, and the chunks' totals in the same way.

constexpr int CHUNK = 64;

__global__ void scan_chunks(const int* in, int* out, int* totals, int n) {
    int chunk = blockIdx.x * blockDim.x + threadIdx.x;
    if (chunk * CHUNK >= n) return;
    unsigned sum = 0;
    for (int i = chunk * CHUNK; i < min(n, (chunk + 1) * CHUNK); i++) {
        unsigned value = in[i];
        out[i] = sum;
        sum += value;
    }
    totals[chunk] = sum;
}

__global__ void add_totals(int* out, const int* totals, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = unsigned(out[i]) + totals[i / CHUNK];
}

void exclusive_scan(int* input, int N, int* result) {
    if (N == 0) return;
    int chunks = (N + CHUNK - 1) / CHUNK;
    int* totals;
    cudaMalloc(&totals, sizeof(int) * chunks);
    scan_chunks<<<(chunks + 127) / 128, 128>>>(input, result, totals, N);
    if (chunks > 1) {
        exclusive_scan(totals, chunks, totals);
        cudaDeviceSynchronize();
        add_totals<<<(N + 255) / 256, 256>>>(result, totals, N);
    }
    cudaFree(totals);
}
