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
    // TASK: If this thread has an element of `in`, look up where it goes, and put it there.
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[indices[i]] = in[i];
    // END TASK
}
