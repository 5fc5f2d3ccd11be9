// Gather: each element of `out` is fetched from the place in `in` that `indices` names for it.
//
//     in = 10 20 30 40    indices = 2 0 3 3    out = 30 10 40 40
//
// All three arrays have n elements. Every index is from 0 to n - 1, and may come more than once.
// One thread owns one element of `out`. Blocks hold 256 threads, and there are just enough of them.
//
// Handout: docs/student/course/gather.md

__global__ void gather(const int* in, const int* indices, int* out, int n) {
    // TODO: If this thread has an element of `out`, look up where it comes from, and fetch it.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void launch_gather(const int* in, const int* indices, int* out, int n)
//
// Guide: docs/student/launches.md
