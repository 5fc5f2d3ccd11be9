__global__ void saxpy(int n, float alpha, const float* x, const float* y, float* result) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) result[i] = alpha * x[i] + y[i];
}
