// Radix sort that reads the keys once in each pass.
//
// The votes rung reads them twice: to count, and to move. But the totals of all four digits can be
// counted at the very start, since no pass changes them. And a tile can learn the counts of the tiles
// before it by looking back, as the tuned scan does, with thread d following digit d. The method is
// Adinets and Merrill's, "Onesweep".
//
// ASSUMPTION: no block starts before all lower-numbered ones have. The tuned scan says why that holds.

#include "elements.cuh"
#include "tile_sort.cuh"

// A post is one word, so its kind and its count arrive together. Zero is no post yet.
constexpr unsigned OWN_COUNT = 1u << 30;      // the keys with this digit in this tile
constexpr unsigned RUNNING_COUNT = 1u << 31;  // where the next tile's keys with this digit start
constexpr unsigned COUNT_BITS = OWN_COUNT - 1;

// A tile's posts. Each pass has a row for each tile, after one that stands for a tile before the first.
using Posts = unsigned[DIGITS];

__device__ inline void post(Posts* row, unsigned word) {
    static_cast<volatile unsigned*>(*row)[threadIdx.x] = word;
}

// Adds up the posts before `row`, nearest first, as far as a running count.
__device__ inline unsigned look_back(const Posts* row) {
    for (unsigned sum = 0;;) {
        unsigned word = static_cast<const volatile unsigned*>(row[-1])[threadIdx.x];
        sum += word & COUNT_BITS;
        if (word & RUNNING_COUNT) return sum;
        if (word & OWN_COUNT) row--;
    }
}

// Counts every digit of every key, into the first row of each pass.
__global__ void __launch_bounds__(THREADS)
count_digits(const unsigned* __restrict__ keys, int n, Posts* posts, int rows) {
    __shared__ unsigned bins[PASSES][DIGITS];
    for (int pass = 0; pass < PASSES; pass++) bins[pass][threadIdx.x] = 0;
    __syncthreads();  // the bins are clear
    for_each_element(keys, n, [&](unsigned key) {
        for (int pass = 0; pass < PASSES; pass++) atomicAdd(&bins[pass][digit_of(key, pass)], 1);
    });
    __syncthreads();  // every key is counted
    for (int pass = 0; pass < PASSES; pass++) {
        atomicAdd(&posts[pass * rows][threadIdx.x], bins[pass][threadIdx.x]);
    }
}

// One block turns one pass's totals into where each digit starts.
__global__ void scan_totals(Posts* posts, int rows) {
    unsigned& word = posts[blockIdx.x * rows][threadIdx.x];
    word = RUNNING_COUNT | sum_over_threads<THREADS>(word).before;
}

__global__ void __launch_bounds__(THREADS, BLOCKS_AN_SM)
place_keys(const unsigned* __restrict__ from, unsigned* __restrict__ to, int n, int pass, Posts* posts) {
    Posts* row = posts + 1 + blockIdx.x;
    auto counted = [=](unsigned count) { post(row, OWN_COUNT | count); };
    auto destination = [=](unsigned count) {
        unsigned start = look_back(row);
        post(row, RUNNING_COUNT | (start + count));
        return start;
    };
    sort_tile(from, to, n, pass, counted, destination);
}

// A count has 30 bits, so n must be under 2^30.
void launch_sort(const unsigned* in, unsigned* out, int n) {
    constexpr int MAX_COUNTING_BLOCKS = 1024;
    if (n == 0) return;
    int tiles = (n + TILE - 1) / TILE, rows = tiles + 1;
    unsigned* spare;
    Posts* posts;
    cudaMalloc(&spare, n * sizeof(unsigned));
    cudaMalloc(&posts, PASSES * rows * sizeof(Posts));
    cudaMemset(posts, 0, PASSES * rows * sizeof(Posts));

    count_digits<<<min((n + THREADS - 1) / THREADS, MAX_COUNTING_BLOCKS), THREADS>>>(in, n, posts, rows);
    scan_totals<<<PASSES, THREADS>>>(posts, rows);
    for (int pass = 0; pass < PASSES; pass++) {
        const unsigned* from = pass == 0 ? in : pass % 2 ? spare : out;
        place_keys<<<tiles, THREADS>>>(from, pass % 2 ? out : spare, n, pass, posts + pass * rows);
    }
    cudaFree(spare);
    cudaFree(posts);
}
