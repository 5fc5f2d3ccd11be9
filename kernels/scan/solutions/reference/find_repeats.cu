// find_repeats: list, in ascending order, every index i with input[i] == input[i + 1].
//
// A repeat cannot know its place in the list by looking at its neighbours, but a scan can tell it:
//
//     input      1 2 2 1 1 1 3
//     flags      0 1 0 1 1 0 0    flag_repeats
//     places     0 0 1 1 2 3 3    the exclusive scan of scan.cu, so solve that first
//     output     1 3 4            scatter_repeats; the count is 3
//
// In both kernels one thread owns one element. Blocks hold 256 threads, with just enough blocks to
// cover n.
//
// Handout: docs/student/course/find_repeats.md

#include "scan.cu"

__global__ void flag_repeats(const int* input, int n, int* flags) {
    // TASK: Set each of the n flags: 1 if the element equals the next one, and 0 if not.
    //       The last element has no next one.
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) flags[i] = i + 1 < n && input[i] == input[i + 1];
    // END TASK
}

__global__ void scatter_repeats(const int* places, int n, int* output, int* count) {
    // TASK: Element i is a repeat if the scan steps up just after it. Write each repeat's index
    //       to its place in `output`, and have one thread store the number of repeats in `*count`.
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    if (i == n - 1) {
        *count = places[i];
    } else if (places[i + 1] != places[i]) {
        output[places[i]] = i;
    }
    // END TASK
}
