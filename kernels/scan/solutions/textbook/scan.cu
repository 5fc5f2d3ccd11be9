// Exclusive scan by up-sweep and down-sweep, as CS149 teaches it and its students write it.
//
// One launch handles one level of the tree, and one thread owns one pair of that level. The kernels
// do what the reference's do. The difference is on the host, which waits for each level before it
// launches the next. That makes a faulty level easy to find, but it is not needed, since launches
// run in order anyway. It leaves the card idle 2 log n times, which shows most on a short array.

constexpr int BLOCK = 256;

// Adds each pair's left element to its right one. The two lie `stride` apart.
__global__ void upsweep(int* data, int stride, int pairs) {
    int pair = blockIdx.x * blockDim.x + threadIdx.x;
    if (pair >= pairs) return;
    int right = 2 * stride * (pair + 1) - 1;
    data[right] += data[right - stride];
}

// Hands each pair's right element down to the left, and leaves the sum of the two on the right.
__global__ void downsweep(int* data, int stride, int pairs) {
    int pair = blockIdx.x * blockDim.x + threadIdx.x;
    if (pair >= pairs) return;
    int right = 2 * stride * (pair + 1) - 1;
    int left_sum = data[right - stride];
    data[right - stride] = data[right];
    data[right] += left_sum;
}

int blocks_for(int threads) { return (threads + BLOCK - 1) / BLOCK; }

int next_power_of_two(int n) {
    int power = 1;
    while (power < n) power *= 2;
    return power;
}

// Scans in place. `length` is a power of two.
void scan_in_place(int* data, int length) {
    for (int stride = 1; stride < length; stride *= 2) {
        int pairs = length / (2 * stride);
        upsweep<<<blocks_for(pairs), BLOCK>>>(data, stride, pairs);
        cudaDeviceSynchronize();
    }
    cudaMemset(data + length - 1, 0, sizeof(int));
    for (int stride = length / 2; stride > 0; stride /= 2) {
        int pairs = length / (2 * stride);
        downsweep<<<blocks_for(pairs), BLOCK>>>(data, stride, pairs);
        cudaDeviceSynchronize();
    }
}

// `result` starts as a copy of the input, padded to a power of two.
void exclusive_scan(int* input, int N, int* result) { scan_in_place(result, next_power_of_two(N)); }
