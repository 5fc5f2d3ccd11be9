// Radix sort: `out` is the n keys of `in`, from the least to the greatest.
//
// Each pass orders the keys by one digit of BITS bits, from the lowest digit up, and keeps those with
// equal digits in the order that they had. One block owns a tile of THREADS keys, and one thread one
// key. The last tile may hang over the end.
//
// Handout: docs/student/course/sort.md

#include "block_scan.cuh"

constexpr int BITS = 4;
constexpr int DIGITS = 1 << BITS;
constexpr int THREADS = 256;
constexpr int SCAN_THREADS = 1024;

__device__ inline int digit_of(unsigned key, int shift) { return key >> shift & (DIGITS - 1); }

// `counts` has a row for each digit, and a column for each tile.
__global__ void count_digits(const unsigned* keys, int n, int shift, int* counts) {
    // TODO: Fill in this tile's column: how many of its keys have each digit.
}

// One block of SCAN_THREADS owns one digit's row.
__global__ void scan_counts(int* counts, int tiles, int* totals) {
    // TODO: Replace the row by its exclusive scan, and put its sum in `totals`. A row may be longer
    //       than the block.
}

// `earlier` is `counts` once it is scanned: the keys with each digit in all the tiles before each.
__global__ void place_keys(const unsigned* from, unsigned* to, int n, int shift, const int* earlier,
                           const int* totals) {
    // TODO: Move this tile's keys to their places. Before a key come all those with a lower digit,
    //       those with its digit in earlier tiles, and those with its digit earlier in its own tile.
}

// You may change this too. Its arrays are in device memory.
void launch_sort(const unsigned* in, unsigned* out, int n) {
    if (n == 0) return;
    int tiles = (n + THREADS - 1) / THREADS;
    unsigned* spare;
    int *counts, *totals;
    cudaMalloc(&spare, n * sizeof(unsigned));
    cudaMalloc(&counts, DIGITS * tiles * sizeof(int));
    cudaMalloc(&totals, DIGITS * sizeof(int));

    // The keys go back and forth. There is an even number of passes, so they end in `out`.
    const unsigned* from = in;
    for (int shift = 0; shift < 32; shift += BITS) {
        unsigned* to = from == spare ? out : spare;
        count_digits<<<tiles, THREADS>>>(from, n, shift, counts);
        scan_counts<<<DIGITS, SCAN_THREADS>>>(counts, tiles, totals);
        place_keys<<<tiles, THREADS>>>(from, to, n, shift, counts, totals);
        from = to;
    }
    cudaFree(spare);
    cudaFree(counts);
    cudaFree(totals);
}
