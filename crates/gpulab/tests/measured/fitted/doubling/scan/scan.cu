// Scans by doubling: in each round, every element adds the one that lies `distance` before it.

__global__ void shift(const int* in, int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i > 0 ? in[i - 1] : 0;
}

__global__ void add_earlier(const unsigned* in, unsigned* out, int n, int distance) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i] + (i >= distance ? in[i - distance] : 0);
}

void exclusive_scan(int* input, int N, int* result) {
    if (N == 0) return;
    int blocks = (N + 255) / 256;
    int *from, *to;
    cudaMalloc(&from, sizeof(int) * N);
    cudaMalloc(&to, sizeof(int) * N);
    shift<<<blocks, 256>>>(input, from, N);
    for (int distance = 1; distance < N; distance *= 2) {
        add_earlier<<<blocks, 256>>>((unsigned*)from, (unsigned*)to, N, distance);
        int* written = to;
        to = from;
        from = written;
    }
    cudaMemcpy(result, from, sizeof(int) * N, cudaMemcpyDeviceToDevice);
    cudaFree(from);
    cudaFree(to);
}
