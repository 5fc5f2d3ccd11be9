// Map: out[i] = in[i] + 10 for every i below n.
//
// One thread owns one element, but the launch is not a line. Each block is a cube of 8 x 8 x 8
// threads, and the grid is a rectangle of such blocks, as near to a square as will cover n. For
// n = 123,456 it is 16 x 16. Whole blocks may be spare.
//
// Handout: docs/student/course/map.md

__global__ void map(const int* in, int* out, int n) {
    // TODO: Number this block within the grid, and this thread within its block, counting along x
    //       first. Join the two into an index that no other thread has, and compute that element.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void launch_map(const int* in, int* out, int n)
//
// Guide: docs/student/launches.md
