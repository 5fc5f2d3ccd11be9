// saxpy: result[i] = alpha * x[i] + y[i] for every i below n.
//
// One thread owns one element. The kernel is launched in blocks of 256 threads, with just enough
// blocks to cover n, so the last block usually has threads to spare.
//
// Handout: docs/student/course/saxpy.md

__global__ void saxpy(int n, float alpha, const float* x, const float* y, float* result) {
    // TASK: Work out this thread's element from blockIdx, blockDim and threadIdx. If it is one of
    //       the n, compute it. The spare threads must touch nothing.
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) result[i] = alpha * x[i] + y[i];
    // END TASK
}
