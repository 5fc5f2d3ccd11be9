// Reduce in one launch, at the speed of reading.
//
// One block owns a tile of 8,192 elements, and one thread eight runs of four. The rungs below spend
// a whole tree on every 256 elements; here a thread adds up 32 by itself, so the tree is a small part
// of the work. Each block adds its sum to `total`, which starts at 0. Sums are unsigned, so they wrap.

#include "fours.cuh"
#include "warp.cuh"

constexpr int THREADS = 256;
constexpr int ROWS = 8;
constexpr int ROW = 4 * THREADS;
constexpr int TILE = ROWS * ROW;

__device__ inline unsigned sum_of(Four<unsigned> four) {
    return four.at[0] + four.at[1] + four.at[2] + four.at[3];
}

__global__ void __launch_bounds__(THREADS)
reduce(const unsigned* __restrict__ in, unsigned* __restrict__ total, int n) {
    int first = blockIdx.x * TILE + 4 * threadIdx.x;
    unsigned sum = 0;
    if ((blockIdx.x + 1) * TILE <= n) {
        // With no test between them, all eight loads are under way together.
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            sum += sum_of(*reinterpret_cast<const Four<unsigned>*>(in + first + r * ROW));
        }
    } else {
        for (int i = first; i < n; i += ROW) sum += sum_of(load_four(in, i, n));
    }
    sum = sum_over_warps<THREADS>(warp_total(sum)).total;
    if (threadIdx.x == 0) atomicAdd(total, sum);
}

void launch_reduce(const int* in, int* sum, int n) {
    cudaMemset(sum, 0, sizeof(int));
    if (n == 0) return;
    int tiles = (n + TILE - 1) / TILE;
    reduce<<<tiles, THREADS>>>(reinterpret_cast<const unsigned*>(in),
                               reinterpret_cast<unsigned*>(sum), n);
}
