// Softmax in three kernels, as a library of single operations would do it.
//
// One block owns one row, so loads coalesce and the card is full, unlike in the per-thread rung. But no
// kernel keeps anything for the next: between them they read a matrix three times and write one twice.

#include "../tuned/over_block.cuh"

constexpr int THREADS = 256;

__global__ void find_greatest(const float* in, int columns, float* greatest) {
    float most = LOWEST;
    for (int i = threadIdx.x; i < columns; i += THREADS) most = fmaxf(most, in[blockIdx.x * columns + i]);
    most = over_block<Greatest>(most);
    if (threadIdx.x == 0) greatest[blockIdx.x] = most;
}

__global__ void exponentiate(const float* in, float* out, int columns, const float* greatest, float* sums) {
    float most = greatest[blockIdx.x], sum = 0;
    int first = blockIdx.x * columns;
    for (int i = first + threadIdx.x; i < first + columns; i += THREADS) sum += out[i] = __expf(in[i] - most);
    sum = over_block<Sum>(sum);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__global__ void divide(float* out, int columns, const float* sums) {
    float scale = 1 / sums[blockIdx.x];
    for (int i = threadIdx.x; i < columns; i += THREADS) out[blockIdx.x * columns + i] *= scale;
}

void launch_softmax(const float* in, float* out, int rows, int columns) {
    if (rows == 0 || columns == 0) return;
    float* greatest;
    cudaMalloc(&greatest, 2 * rows * sizeof(float));
    float* sums = greatest + rows;
    find_greatest<<<rows, THREADS>>>(in, columns, greatest);
    exponentiate<<<rows, THREADS>>>(in, out, columns, greatest, sums);
    divide<<<rows, THREADS>>>(out, columns, sums);
    cudaFree(greatest);
}
