// Reduce: the sum of n elements. A sum that overflows wraps round.
//
// One block of BLOCK threads owns BLOCK neighbouring elements, adds them up as a tree in shared
// memory, and writes the result to sums[blockIdx.x]. The kernel is then launched again on those
// sums, and again, until a single block writes the answer. There is always at least one block.
//
// Handout: docs/student/course/reduce.md

constexpr int BLOCK = 256;

__global__ void reduce(const int* in, int* sums, int n) {
    __shared__ int partial[BLOCK];

    // TODO: Bring this thread's element into `partial`. A spare thread has a place to fill too.

    // TODO: Halve the number of partial sums, round after round, until one is left. Have one
    //       thread write it to this block's place in `sums`.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void launch_reduce(const int* in, int* sum, int n)
//
// Guide: docs/student/launches.md
