// The kernels that the simulator is timed on. kernels.cl has the same two for PoCL.

// Each block of 256 threads adds up its 256 elements, as a tree. It is mostly barriers.
__global__ void sum(const int* in, int* out) {
    __shared__ int part[256];
    int t = threadIdx.x;
    part[t] = in[blockIdx.x * 256 + t];
    for (int step = 128; step > 0; step /= 2) {
        __syncthreads();
        if (t < step) part[t] += part[t + step];
    }
    if (t == 0) out[blockIdx.x] = part[0];
}

// Each block of 16 × 16 threads computes one tile of a product. It is mostly reads of shared memory.
__global__ void matmul(const float* a, const float* b, float* c, int n) {
    __shared__ float tile_a[16][16], tile_b[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    float total = 0;
    for (int first = 0; first < n; first += 16) {
        tile_a[y][x] = a[row * n + first + x];
        tile_b[y][x] = b[(first + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) total += tile_a[y][k] * tile_b[k][x];
        __syncthreads();
    }
    c[row * n + column] = total;
}
