// Matrix product of halves, with Hopper's own instructions where there are any.
//
// In the pipelined rung every thread works out addresses and loads fragments, and mma cannot reach the tensor
// cores' full rate. Here a loader has tiles copied (hopper_maps.cuh, hopper_ring.cuh), and two warpgroups
// multiply them where they lie (hopper_wgmma.cuh). Read hopper.cuh first.
//
// A block owns 128 x 256 elements of c at a time, and a warpgroup 64 rows of them. Two blocks, one above the
// other, form a cluster. They need the same tile of b, so each copies half of it to both.

#include "hopper_ring.cuh"
#include "hopper_wgmma.cuh"
#include "pipeline.cuh"

namespace hopper {

constexpr int SIDE = PANEL_COLUMNS;  // of a panel, and of a step along k
constexpr int PAIR = 2;
constexpr int PANELS_ACROSS = 4;
constexpr int JOB_SIDE = PANELS_ACROSS * SIDE;  // a pair's job is a square of c

struct Tiles {
    Panel<SIDE> a[GROUPS], b[PANELS_ACROSS];
};
using Stages = Ring<Tiles, 4, PAIR>;
extern __shared__ Stages stages[];

struct Jobs {
    int down, across, steps;

    // Calls `work(left, top)` with the corner of this block's half of each job of its pair's. Jobs are numbered
    // down the columns of a band, so those that run at one time share their factors in L2.
    template <class Work>
    __device__ void for_each(Work work) const {
        constexpr int BAND = 8;
        for (int job = blockIdx.x / PAIR; job < down * across; job += gridDim.x / PAIR) {
            int band = job / (BAND * across) * BAND, height = min(BAND, down - band), rest = job - band * across;
            work(rest / height * JOB_SIDE, (band + rest % height) * JOB_SIDE + blockIdx.x % PAIR * GROUPS * SIDE);
        }
    }
};

__device__ inline void load(const TensorMap& a, const TensorMap& b, Jobs jobs) {
    unsigned turn = 0;
    jobs.for_each([&](int left, int top) {
        for (int first = 0; first < jobs.steps * SIDE; first += SIDE) {
            stages->fill(turn++, [&](Tiles& tiles, Barrier& landed) {
                for (int i = 0; i < GROUPS; i++) start_copy(tiles.a[i], a, {first, top + i * SIDE, 0}, landed);
                for (int i = blockIdx.x % PAIR; i < PANELS_ACROSS; i += PAIR) {
                    start_copy<PAIR>(tiles.b[i], b, {left + i * SIDE, first, 0}, landed);
                }
            });
        }
    });
    stages->drain(turn);
}

// Stores a warp's 16 rows. Neighbouring lanes first trade pairs, so that each stores four floats at once.
__device__ inline void store(const Sums (&sums)[JOB_SIDE / 8], float* c, int m, int n, int left, int top) {
    bool odd = lane_index() % 2;
#pragma unroll
    for (int r = 0; r < 2; r++) {
        int row = top + 8 * r + row_in_square();
#pragma unroll
        for (int x = 0; x < JOB_SIDE / 8; x += 2) {
            const float *first = sums[x].at[r], *second = sums[x + 1].at[r];
            float p = __shfl_xor_sync(EVERY_LANE, odd ? first[0] : second[0], 1);
            float q = __shfl_xor_sync(EVERY_LANE, odd ? first[1] : second[1], 1);
            float4 four = odd ? make_float4(p, q, second[0], second[1]) : make_float4(first[0], first[1], p, q);
            int column = left + 8 * (x + odd) + column_in_square() / 4 * 4;
            if (row < m && column < n) *reinterpret_cast<float4*>(c + row * n + column) = four;
        }
    }
}

__device__ inline void multiply(float* c, int m, int n, Jobs jobs) {
    int group = group_index();
    unsigned turn = 0;
    Sums sums[JOB_SIDE / 8];
    jobs.for_each([&](int left, int top) {
        for (int step = 0; step < jobs.steps; step++, turn++) {
            const Tiles& tiles = stages->take(turn);
            start_batch<SIDE>([&](int i) { start_product(sums, tiles.a + group, tiles.b, i, step == 0 && i == 0); });
            wait_for_batches<1>();  // the step before this one, so the tensor cores always have work waiting
            if (step > 0) stages->give_back(turn - 1);
        }
        wait_for_batches();
        pin(sums);
        stages->give_back(turn - 1);
        store(sums, c, m, n, left, top + 16 * warp_index());
    });
}

__global__ void __launch_bounds__(THREADS, 1) ON_HOPPER(__cluster_dims__(PAIR))
matmul_half_in_pairs(const TensorMap* maps, float* c, int m, int n, Jobs jobs) {
    ON_HOPPER(take_roles([&] { maps[0].acquire(), maps[1].acquire(), stages->init(); },
                         [&] { load(maps[0], maps[1], jobs); },
                         [&] { multiply(c, m, n, jobs); }));
}

inline void launch(const half* a, const half* b, float* c, int m, int n, int k) {
    Jobs jobs = {(m + JOB_SIDE - 1) / JOB_SIDE, (n + JOB_SIDE - 1) / JOB_SIDE, (k + SIDE - 1) / SIDE};
    int blocks = PAIR * workers_for(jobs.down * jobs.across, PAIR);
    TensorMap* maps = new_maps({a, 1, m, k}, {b, 1, k, n}, SIDE);
    cudaFuncSetAttribute(matmul_half_in_pairs, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Stages));
    matmul_half_in_pairs<<<blocks, THREADS, sizeof(Stages)>>>(maps, c, m, n, jobs);
    cudaFree(maps);
}

}  // namespace hopper

void launch_matmul_half(const half* a, const half* b, float* c, int m, int n, int k) {
    if (m == 0 || n == 0) return;
    bool can_be_mapped = k > 0 && k % CHUNK == 0 && n % CHUNK == 0;
    if (can_be_mapped && hopper::is_compiled_in()) {
        hopper::launch(a, b, c, m, n, k);
    } else {
        launch_pipeline({a, m, k}, {b, k, n}, c);
    }
}
