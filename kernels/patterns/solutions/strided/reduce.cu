// Reduce, with each round's work given to the lowest-numbered threads.
//
// One block owns 256 elements, and thread t the t-th pair of each round. The divergent rung keeps
// every warp busy with a few lanes; here whole warps drop out. But neighbouring lanes now reach
// 2 * stride apart, into the same banks. The reference pairs each element with one in the other half.

constexpr int BLOCK = 256;

__global__ void reduce(const int* in, int* sums, int n) {
    __shared__ int partial[BLOCK];
    int i = blockIdx.x * BLOCK + threadIdx.x;
    partial[threadIdx.x] = i < n ? in[i] : 0;

    for (int stride = 1; stride < BLOCK; stride *= 2) {
        int left = 2 * stride * threadIdx.x;
        __syncthreads();  // the sums that this round reads are in place
        if (left < BLOCK) partial[left] += partial[left + stride];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

// Sums each block's elements, and then those sums in the same way, until one block is enough.
void launch_reduce(const int* in, int* sum, int n) {
    if (n <= BLOCK) {
        reduce<<<1, BLOCK>>>(in, sum, n);
        return;
    }
    int blocks = (n + BLOCK - 1) / BLOCK;
    int* sums;
    cudaMalloc(&sums, blocks * sizeof(int));
    reduce<<<blocks, BLOCK>>>(in, sums, n);
    launch_reduce(sums, sum, blocks);
    cudaFree(sums);
}
