// Reduce, with the tree as one first draws it.
//
// One block owns 256 elements, and writes their sum. In the round with a given stride, every thread
// whose number is a multiple of 2 * stride adds in its neighbour. So the threads at work are spread
// over all the warps, and each warp runs the addition for ever fewer of its lanes.

constexpr int BLOCK = 256;

__global__ void reduce(const int* in, int* sums, int n) {
    __shared__ int partial[BLOCK];
    int i = blockIdx.x * BLOCK + threadIdx.x;
    partial[threadIdx.x] = i < n ? in[i] : 0;

    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();  // the sums that this round reads are in place
        if (threadIdx.x % (2 * stride) == 0) partial[threadIdx.x] += partial[threadIdx.x + stride];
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
