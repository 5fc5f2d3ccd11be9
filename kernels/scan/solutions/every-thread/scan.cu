// Exclusive scan by the same tree as the reference, with a thread for every element at every level.
//
// This is the textbook's loop with `parallel for` read literally. One thread owns one element, and
// acts only if its element ends a pair at this level. The rest are started just to find that they
// have nothing to do, so each of the 2 log n launches costs as much as a pass over the whole array.

constexpr int BLOCK = 256;

__device__ inline bool ends_a_pair(int index, int stride, int length) {
    return index < length && (index + 1) % (2 * stride) == 0;
}

__global__ void upsweep(int* data, int stride, int length) {
    int right = blockIdx.x * blockDim.x + threadIdx.x;
    if (ends_a_pair(right, stride, length)) data[right] += data[right - stride];
}

__global__ void downsweep(int* data, int stride, int length) {
    int right = blockIdx.x * blockDim.x + threadIdx.x;
    if (!ends_a_pair(right, stride, length)) return;
    int first_half = data[right - stride];
    data[right - stride] = data[right];
    data[right] += first_half;
}

// `result` starts as a copy of the input, padded to a power of two, and is scanned in place. Each
// level of the tree is one launch, since the end of a launch is the only barrier across a whole grid.
void exclusive_scan(int* input, int N, int* result) {
    int length = 1;
    while (length < N) length *= 2;
    int blocks = (length + BLOCK - 1) / BLOCK;

    for (int stride = 1; stride < length; stride *= 2) {
        upsweep<<<blocks, BLOCK>>>(result, stride, length);
    }
    cudaMemset(result + length - 1, 0, sizeof(int));
    for (int stride = length / 2; stride > 0; stride /= 2) {
        downsweep<<<blocks, BLOCK>>>(result, stride, length);
    }
}
