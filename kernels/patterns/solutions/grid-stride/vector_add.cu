// Vector add with a grid-stride loop.
//
// With T threads in the grid, thread t owns elements t, t + T, t + 2T and so on. The reference needs
// a grid that grows with n; this is right for any grid, so it is launched with one that fills the
// card, and each thread works out its index once.

constexpr int BLOCK = 256;
constexpr int THREADS_PER_SM = 2048;  // the most that a multiprocessor of any card holds at once

__global__ void vector_add(const float* a, const float* b, float* c, int n) {
    int threads = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += threads) c[i] = a[i] + b[i];
}

void launch_vector_add(const float* a, const float* b, float* c, int n) {
    if (n == 0) return;
    int device, multiprocessors;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    int threads = min(n, multiprocessors * THREADS_PER_SM);
    vector_add<<<(threads + BLOCK - 1) / BLOCK, BLOCK>>>(a, b, c, n);
}
