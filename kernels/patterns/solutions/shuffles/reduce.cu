// Reduce, with the tree in registers.
//
// One block owns 256 elements, and one thread one of them. The reference goes through shared memory
// and a barrier in each of its eight rounds. The lanes of a warp can read one another's registers, so
// here each warp sums its own 32 with neither, and the block meets once, to add up the eight results.

constexpr int BLOCK = 256;
constexpr int WARPS = BLOCK / 32;

// Leaves in lane 0 the sum of `value` over the first LANES lanes. The whole warp must call it.
template <int LANES>
__device__ int sum_in_lane_zero(int value) {
    for (int half = LANES / 2; half > 0; half /= 2) value += __shfl_down_sync(0xffffffff, value, half);
    return value;
}

__global__ void reduce(const int* in, int* sums, int n) {
    __shared__ int warp_sums[WARPS];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int i = blockIdx.x * BLOCK + threadIdx.x;

    int sum = sum_in_lane_zero<32>(i < n ? in[i] : 0);
    if (lane == 0) warp_sums[warp] = sum;
    __syncthreads();  // every warp's sum is in place
    if (warp > 0) return;

    sum = sum_in_lane_zero<WARPS>(lane < WARPS ? warp_sums[lane] : 0);
    if (lane == 0) sums[blockIdx.x] = sum;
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
