// Vector add: c[i] = a[i] + b[i] for every i below n.
//
// One thread owns one element. The kernel is launched in blocks of 256 threads, with just enough
// blocks to cover n, so the last block usually has threads to spare.
//
// Handout: docs/student/course/vector_add.md

__global__ void vector_add(const float* a, const float* b, float* c, int n) {
    // TODO: Work out this thread's element from blockIdx.x, blockDim.x and threadIdx.x. If it is
    //       one of the n, compute it. The spare threads must touch nothing.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void launch_vector_add(const float* a, const float* b, float* c, int n)
//
// Guide: docs/student/launches.md
