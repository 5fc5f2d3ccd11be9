// Exclusive scan: each element becomes the sum of the elements before it.
//
// The array is scanned in place, as the leaves of a binary tree. Its length is padded to a power of
// two; the padding holds garbage, which never reaches an element that matters. One launch handles
// one level of the tree, and one thread owns one pair of that level. At a given `stride`, pair p is
//
//     left = (2p + 1) * stride - 1    and    right = left + stride.
//
// `upsweep` is launched with stride 1, 2, 4 and so on. Then the last element is set to 0, and
// `downsweep` is launched with the same strides in reverse. Blocks hold 256 threads, and each
// launch has just enough blocks for its `pairs`.
//
// Handout: docs/student/course/scan.md

// Leaves in each pair's right element the sum of the 2 * stride leaves that end there.
__global__ void upsweep(int* data, int stride, int pairs) {
    // TODO: Find this thread's pair, if it has one, and add its left element to its right one.
    //       Test for a spare thread before multiplying by the stride: the product may overflow.
}

// On entry a pair's right element holds the sum of everything before the pair's leaves, and its
// left element the sum of their first half. On exit each holds the sum of all before its own half.
__global__ void downsweep(int* data, int stride, int pairs) {
    // TODO: Find this thread's pair, if it has one. Its left element takes the right one's value,
    //       and its right element takes the sum of the two.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void exclusive_scan(int* input, int N, int* result)
//
// Guide: docs/student/launches.md
