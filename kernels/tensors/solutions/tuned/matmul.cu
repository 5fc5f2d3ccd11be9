// Matrix product of packed factors, whose loop does next to nothing but multiply.
//
// The prefetched rung turns its tile of a and tests the matrices' edges at every step, and each such instruction
// takes a multiply-add's place. Here that is done once, beforehand: packing moves n^2 floats, where the product
// takes n^3 steps. Tiles then go straight to shared memory, several steps ahead, and one thread owns 8 x 16
// elements, so six reads of shared memory feed 128 multiply-adds.

#include "async_copy.cuh"
#include "packing.cuh"
#include "patch.cuh"

using WidePatch = Patch<4>;
constexpr int THREADS = WidePatch::THREADS;
constexpr int STEP = 8;  // along k
constexpr int STAGES = 4;

using Tile = Four[STEP][TILE / 4];

// A block's way down its 128 columns of a packed factor. A warp copies one row at a time.
struct Feed {
    const float* next;
    int pitch;

    __device__ Feed(Input<true> factor, int left)
        : next(factor.elements + warp_index() * factor.columns + left + 4 * lane_index()), pitch(factor.columns) {}

    __device__ void start_filling(Tile& tile) {
#pragma unroll
        for (int row = 0; row < STEP; row += THREADS / WARP_LANES) {
            start_copy(tile[row + warp_index()][lane_index()], next + row * pitch);
        }
        next += STEP * pitch;
    }
};

// `a` is turned, so both factors have a row for each k. Stores of four floats would tie the sums to neighbouring
// registers, whose banks then clash with the factors', so c is written float by float.
__global__ void __launch_bounds__(THREADS, 2) matmul(Input<true> a, Input<true> b, Output<false> c) {
    __shared__ Tile a_tiles[STAGES], b_tiles[STAGES];
    Feed a_feed(a, blockIdx.y * TILE), b_feed(b, blockIdx.x * TILE);
    unsigned steps = a.rows / STEP;
    // Waiting goes by batches of copies, so a step past the end has a batch too, with nothing in it.
    auto start = [&](unsigned step) {
        if (step < steps) a_feed.start_filling(a_tiles[step % STAGES]), b_feed.start_filling(b_tiles[step % STAGES]);
        end_batch();
    };
    auto read = [&](unsigned step, int i) {
        if (i == 0) {
            wait_for_batches<STAGES - 2>();
            __syncthreads();  // this step's tiles are full, and everyone has read all of the last step's
        }
        return WidePatch::Factors(a_tiles[step % STAGES][i], b_tiles[step % STAGES][i]);
    };

    // Factors are read one k before they are used, even across a barrier.
    WidePatch patch;
    for (int step = 0; step < STAGES - 1; step++) start(step);
    WidePatch::Factors next = read(0, 0);
    for (unsigned step = 0; step < steps; step++) {
        start(step + STAGES - 1);
#pragma unroll
        for (int i = 1; i <= STEP; i++) {
            WidePatch::Factors now = next;
            next = read(step + i / STEP, i % STEP);
            patch.add(now);
        }
    }
    patch.store(c);
}

int round_up(int length, int unit) { return (length + unit - 1) / unit * unit; }

void launch_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    if (m == 0 || n == 0) return;
    int height = round_up(m, TILE), width = round_up(n, TILE), depth = round_up(max(k, 1), STEP);
    float* turned = packed<true>({a, m, k}, depth, height);
    float* padded = n == width && k == depth ? nullptr : packed<false>({b, k, n}, depth, width);
    dim3 tiles(width / TILE, height / TILE);
    matmul<<<tiles, THREADS>>>({turned, depth, height}, {padded ? padded : b, depth, width}, {c, m, n});
    cudaFree(turned);
    cudaFree(padded);
}
