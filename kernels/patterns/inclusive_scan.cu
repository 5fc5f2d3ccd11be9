// Inclusive scan: out[i] = in[0] + ... + in[i]. A sum that overflows wraps round.
//
// One block of BLOCK threads owns BLOCK neighbouring elements, and one thread one of them. Blocks
// cannot wait for one another, so the work takes three steps, the last two only if there are several:
//
//   1. `scan_blocks` scans each block's elements as if there were no others, and notes their total.
//   2. Those totals are scanned, by these same three steps.
//   3. `add_totals` adds to each element the total of all the blocks before its own.
//
// Handout: docs/student/course/inclusive_scan.md

constexpr int BLOCK = 256;

__global__ void scan_blocks(const int* in, int* out, int* totals, int n) {
    __shared__ int sums[BLOCK];

    // TODO: Bring this block's elements into `sums`. Then, at a distance of 1, 2, 4 and so on, have
    //       each thread add to its own sum the one that far to its left. Store the result in `out`,
    //       and the sum of the whole block in totals[blockIdx.x].
}

// running_totals[b] is the sum of all the elements of blocks 0 to b, both included.
__global__ void add_totals(int* out, const int* running_totals, int n) {
    // TODO: Add to this thread's element, if it has one, the sum of all the earlier blocks.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void launch_inclusive_scan(const int* in, int* out, int n)
//
// Guide: docs/student/launches.md
