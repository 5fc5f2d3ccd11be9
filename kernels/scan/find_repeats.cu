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
    // TODO: Set each of the n flags: 1 if the element equals the next one, and 0 if not.
    //       The last element has no next one.
}

__global__ void scatter_repeats(const int* places, int n, int* output, int* count) {
    // TODO: Element i is a repeat if the scan steps up just after it. Write each repeat's index
    //       to its place in `output`, and have one thread store the number of repeats in `*count`.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     int find_repeats(int* input, int length, int* output)
//
// Guide: docs/student/launches.md
