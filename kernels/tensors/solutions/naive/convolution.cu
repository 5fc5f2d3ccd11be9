// Convolution, straight from global memory.
//
// One thread owns one pixel. For each of its 49 products it loads both a pixel and a weight, so it
// makes two loads for each multiply-add. The cache serves nearly all of them, but only one at a time.

constexpr int RADIUS = 3;

__global__ void convolution(const float* in, const float* filter, float* out, int rows, int columns) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows || column >= columns) return;
    float sum = 0;
    for (int y = row - RADIUS; y <= row + RADIUS; y++) {
        for (int x = column - RADIUS; x <= column + RADIUS; x++, filter++) {
            if (y >= 0 && y < rows && x >= 0 && x < columns) sum += *filter * in[y * columns + x];
        }
    }
    out[row * columns + column] = sum;
}

void launch_convolution(const float* in, const float* filter, float* out, int rows, int columns) {
    if (rows == 0 || columns == 0) return;
    convolution<<<dim3((columns + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(in, filter, out, rows, columns);
}
