// Matrix product of halves, with mma in place of wmma.
//
// The reference loads a fragment for every product, and stores its sums by way of shared memory. Here a
// warp owns 64 x 64 elements, and each lane knows which it holds. Read mma.cuh and then warp_tiles.cuh.
// This rung is the next one, with its tiles left in plain order.

#define UNSWIZZLED
#include "../swizzled/matmul_half.cu"
