// Radix sort, a bit at a time.
//
// Each of 32 passes splits the keys: those with a 0 in that bit go to the front, and the others to the
// back, both in the order that they had. A scan of the bits says where. One block owns a tile of keys,
// and one thread one key. Every pass reads all the keys twice and writes them once.

#include "warp.cuh"

constexpr int THREADS = 1024;

__global__ void count_ones(const unsigned* keys, int n, int bit, unsigned* ones) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    int count = __syncthreads_count(i < n && keys[i] >> bit & 1);
    if (threadIdx.x == 0) ones[blockIdx.x] = count;
}

// One block scans all the tiles' counts, and leaves their sum after them.
__global__ void scan_ones(unsigned* ones, int tiles) {
    unsigned carried = 0;
    for (int first = 0; first < tiles; first += THREADS) {
        int tile = first + threadIdx.x;
        WarpSums sums = sum_over_threads<THREADS>(tile < tiles ? ones[tile] : 0);
        if (tile < tiles) ones[tile] = carried + sums.before;
        carried += sums.total;
        __syncthreads();  // nobody is still reading this round's sums
    }
    if (threadIdx.x == 0) ones[tiles] = carried;
}

__global__ void split(const unsigned* from, unsigned* to, int n, int bit, const unsigned* ones) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    unsigned key = i < n ? from[i] : 0, is_one = key >> bit & 1;
    int ones_before = ones[blockIdx.x] + sum_over_threads<THREADS>(is_one).before;
    int zeros = n - ones[gridDim.x];
    if (i < n) to[is_one ? zeros + ones_before : i - ones_before] = key;
}

void launch_sort(const unsigned* in, unsigned* out, int n) {
    if (n == 0) return;
    int tiles = (n + THREADS - 1) / THREADS;
    unsigned *spare, *ones;
    cudaMalloc(&spare, n * sizeof(unsigned));
    cudaMalloc(&ones, (tiles + 1) * sizeof(unsigned));
    for (int bit = 0; bit < 32; bit++) {
        const unsigned* from = bit == 0 ? in : bit % 2 ? spare : out;
        count_ones<<<tiles, THREADS>>>(from, n, bit, ones);
        scan_ones<<<1, THREADS>>>(ones, tiles);
        split<<<tiles, THREADS>>>(from, bit % 2 ? out : spare, n, bit, ones);
    }
    cudaFree(spare);
    cudaFree(ones);
}
