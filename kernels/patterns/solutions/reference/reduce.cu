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

    // TASK: Bring this thread's element into `partial`. A spare thread has a place to fill too.
    int thread = threadIdx.x;
    int i = blockIdx.x * BLOCK + thread;
    partial[thread] = i < n ? in[i] : 0;
    __syncthreads();  // every element is in place
    // END TASK

    // TASK: Halve the number of partial sums, round after round, until one is left. Have one
    //       thread write it to this block's place in `sums`.
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        if (thread < half) partial[thread] += partial[thread + half];
        __syncthreads();  // this round's sums are in place for the next
    }
    if (thread == 0) sums[blockIdx.x] = partial[0];
    // END TASK
}
