// saxpy, 16 bytes at a time.
//
// One thread owns four neighbouring elements. The reference's threads each ask for 4 bytes and then
// wait, which leaves too few bytes in flight to keep the memory busy; a `float4` asks for four
// times as many with the same one instruction. All three arrays must start on a multiple of 16 bytes.

constexpr int THREADS = 256;

__global__ void saxpy(int n, float alpha, const float* __restrict__ x, const float* __restrict__ y,
                      float* __restrict__ result) {
    int four = blockIdx.x * blockDim.x + threadIdx.x;
    if (four < n / 4) {
        float4 xs = reinterpret_cast<const float4*>(x)[four];
        float4 ys = reinterpret_cast<const float4*>(y)[four];
        reinterpret_cast<float4*>(result)[four] = make_float4(alpha * xs.x + ys.x, alpha * xs.y + ys.y,
                                                              alpha * xs.z + ys.z, alpha * xs.w + ys.w);
    } else if (four == n / 4) {
        // The next thread takes the one, two or three elements that are left over.
        for (int i = 4 * four; i < n; i++) result[i] = alpha * x[i] + y[i];
    }
}

// The part that is scored. Its arrays are in device memory.
void launch_saxpy(int n, float alpha, const float* x, const float* y, float* result) {
    int blocks = (n + 4 * THREADS - 1) / (4 * THREADS);
    if (blocks > 0) saxpy<<<blocks, THREADS>>>(n, alpha, x, y, result);
}

// The whole trip, for arrays in host memory. The copies take far longer than the kernel.
void saxpyCuda(int N, float alpha, float* x, float* y, float* result) {
    size_t bytes = N * sizeof(float);
    float *device_x, *device_y, *device_result;
    cudaMalloc(&device_x, bytes);
    cudaMalloc(&device_y, bytes);
    cudaMalloc(&device_result, bytes);

    cudaMemcpy(device_x, x, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device_y, y, bytes, cudaMemcpyHostToDevice);
    launch_saxpy(N, alpha, device_x, device_y, device_result);
    cudaMemcpy(result, device_result, bytes, cudaMemcpyDeviceToHost);  // waits for the kernel

    cudaFree(device_result);
    cudaFree(device_y);
    cudaFree(device_x);
}
