// Convolution, with the filter in constant memory.
//
// One thread owns one pixel. Half of the naive rung's loads fetch a weight, and the same one in every
// lane. A multiply-add can take such a value straight from constant memory, with no load at all.

constexpr int RADIUS = 3;
constexpr int SIDE = 2 * RADIUS + 1;

__constant__ float weights[SIDE][SIDE];

__global__ void convolution(const float* in, float* out, int rows, int columns) {
    int top = blockIdx.y * blockDim.y + threadIdx.y - RADIUS;
    int left = blockIdx.x * blockDim.x + threadIdx.x - RADIUS;
    if (top + RADIUS >= rows || left + RADIUS >= columns) return;
    float sum = 0;
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            bool is_inside = top + i >= 0 && top + i < rows && left + j >= 0 && left + j < columns;
            if (is_inside) sum += weights[i][j] * in[(top + i) * columns + left + j];
        }
    }
    out[(top + RADIUS) * columns + left + RADIUS] = sum;
}

void launch_convolution(const float* in, const float* filter, float* out, int rows, int columns) {
    if (rows == 0 || columns == 0) return;
    cudaMemcpyToSymbol(weights, filter, sizeof(weights), 0, cudaMemcpyDeviceToDevice);
    convolution<<<dim3((columns + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(in, out, rows, columns);
}
