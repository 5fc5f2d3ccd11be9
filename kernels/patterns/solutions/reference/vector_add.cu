// Vector add: c[i] = a[i] + b[i] for every i below n.
//
// One thread owns one element. The kernel is launched in blocks of 256 threads, with just enough
// blocks to cover n, so the last block usually has threads to spare.
//
// Handout: docs/student/course/vector_add.md

__global__ void vector_add(const float* a, const float* b, float* c, int n) {
    // TASK: Work out this thread's element from blockIdx.x, blockDim.x and threadIdx.x. If it is
    //       one of the n, compute it. The spare threads must touch nothing.
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
    // END TASK
}
