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
    // TASK: Fill in this tile's column: how many of its keys have each digit.
    __shared__ int bins[DIGITS];
    int thread = threadIdx.x, i = blockIdx.x * THREADS + thread;
    if (thread < DIGITS) bins[thread] = 0;
    __syncthreads();  // the bins are clear
    if (i < n) atomicAdd(&bins[digit_of(keys[i], shift)], 1);
    __syncthreads();  // every key is counted
    if (thread < DIGITS) counts[thread * gridDim.x + blockIdx.x] = bins[thread];
    // END TASK
}

// One block of SCAN_THREADS owns one digit's row.
__global__ void scan_counts(int* counts, int tiles, int* totals) {
    // TASK: Replace the row by its exclusive scan, and put its sum in `totals`. A row may be longer
    //       than the block.
    int* row = counts + blockIdx.x * tiles;
    int carried = 0;
    for (int first = 0; first < tiles; first += SCAN_THREADS) {
        int tile = first + threadIdx.x;
        BlockSums sums = block_exclusive_scan<SCAN_THREADS>(tile < tiles ? row[tile] : 0);
        if (tile < tiles) row[tile] = carried + sums.before;
        carried += sums.total;
    }
    if (threadIdx.x == 0) totals[blockIdx.x] = carried;
    // END TASK
}

// `earlier` is `counts` once it is scanned: the keys with each digit in all the tiles before each.
__global__ void place_keys(const unsigned* from, unsigned* to, int n, int shift, const int* earlier,
                           const int* totals) {
    // TASK: Move this tile's keys to their places. Before a key come all those with a lower digit,
    //       those with its digit in earlier tiles, and those with its digit earlier in its own tile.
    __shared__ unsigned tile[THREADS];
    __shared__ int run_start[DIGITS];
    int thread = threadIdx.x, i = blockIdx.x * THREADS + thread;
    // A spare thread holds the greatest key, which stays behind all the real ones.
    unsigned key = i < n ? from[i] : ~0u;

    // Sort the tile by the digit, a bit at a time. The scan's barriers keep one round from the next.
    for (int bit = shift; bit < shift + BITS; bit++) {
        int is_one = key >> bit & 1;
        BlockSums ones = block_exclusive_scan<THREADS>(is_one);
        tile[is_one ? THREADS - ones.total + ones.before : thread - ones.before] = key;
        __syncthreads();  // every key has moved
        key = tile[thread];
    }
    int digit = digit_of(key, shift);
    if (thread == 0 || digit_of(tile[thread - 1], shift) != digit) run_start[digit] = thread;
    __syncthreads();  // each run of one digit knows where it starts

    int place = earlier[digit * gridDim.x + blockIdx.x] + thread - run_start[digit];
    for (int lower = 0; lower < digit; lower++) place += totals[lower];
    if (i < n) to[place] = key;
    // END TASK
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
