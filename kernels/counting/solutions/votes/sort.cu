// Radix sort in four passes of eight bits.
//
// The reference ranks a key with a block's scan for every bit, and its short tiles could not fill
// 256 runs. Here a tile has thousands of keys, and a warp ranks them by votes: tile_sort.cuh has that
// idea. The three kernels of a pass are otherwise the reference's.

#include "../tuned/tile_sort.cuh"

__global__ void count_digits(const unsigned* keys, int n, int pass, unsigned* counts) {
    __shared__ unsigned bins[DIGITS];
    bins[threadIdx.x] = 0;
    __syncthreads();  // the bins are clear
    int end = min(n, int(blockIdx.x + 1) * TILE);
#pragma unroll 8
    for (int i = blockIdx.x * TILE + threadIdx.x; i < end; i += THREADS) {
        atomicAdd(&bins[digit_of(keys[i], pass)], 1);
    }
    __syncthreads();  // every key is counted
    counts[threadIdx.x * gridDim.x + blockIdx.x] = bins[threadIdx.x];
}

// One block scans one digit's row.
__global__ void scan_counts(unsigned* counts, int tiles, unsigned* totals) {
    unsigned *row = counts + blockIdx.x * tiles, carried = 0;
    for (int first = 0; first < tiles; first += THREADS) {
        int tile = first + threadIdx.x;
        WarpSums sums = sum_over_threads<THREADS>(tile < tiles ? row[tile] : 0);
        if (tile < tiles) row[tile] = carried + sums.before;
        carried += sums.total;
        __syncthreads();  // nobody is still reading this round's sums
    }
    if (threadIdx.x == 0) totals[blockIdx.x] = carried;
}

__global__ void __launch_bounds__(THREADS, BLOCKS_AN_SM)
place_keys(const unsigned* from, unsigned* to, int n, int pass, const unsigned* earlier,
           const unsigned* totals) {
    unsigned smaller = sum_over_threads<THREADS>(totals[threadIdx.x]).before;
    unsigned start = smaller + earlier[threadIdx.x * gridDim.x + blockIdx.x];
    sort_tile(from, to, n, pass, [](unsigned) {}, [=](unsigned) { return start; });
}

void launch_sort(const unsigned* in, unsigned* out, int n) {
    if (n == 0) return;
    int tiles = (n + TILE - 1) / TILE;
    unsigned *spare, *counts;
    cudaMalloc(&spare, n * sizeof(unsigned));
    cudaMalloc(&counts, DIGITS * (tiles + 1) * sizeof(unsigned));
    unsigned* totals = counts + DIGITS * tiles;
    for (int pass = 0; pass < PASSES; pass++) {
        const unsigned* from = pass == 0 ? in : pass % 2 ? spare : out;
        count_digits<<<tiles, THREADS>>>(from, n, pass, counts);
        scan_counts<<<DIGITS, THREADS>>>(counts, tiles, totals);
        place_keys<<<tiles, THREADS>>>(from, pass % 2 ? out : spare, n, pass, counts, totals);
    }
    cudaFree(spare);
    cudaFree(counts);
}
