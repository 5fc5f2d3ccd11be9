// Scatter: each element of `in` is sent to the place in `out` that `indices` names for it.
//
//     in = 10 20 30 40    indices = 2 0 3 1    out = 20 40 10 30
//
// All three arrays have n elements. `indices` holds each number from 0 to n - 1 exactly once, so no
// two threads write to one place. One thread owns one element of `in`. Blocks hold 256 threads, and
// there are just enough of them.
//
// Handout: docs/student/course/scatter.md

__global__ void scatter(const int* in, const int* indices, int* out, int n) {
    // TODO: If this thread has an element of `in`, look up where it goes, and put it there.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void launch_scatter(const int* in, const int* indices, int* out, int n)
//
// Guide: docs/student/launches.md
