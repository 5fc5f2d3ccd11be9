// Attention, with Hopper's own instructions where there are any.
//
// In the overlapped rung a warp either multiplies or takes exponentials. Here its products run by themselves,
// so it weighs one tile of keys while the values of the tile before are being added. That is an idea of Shah
// and others', "FlashAttention-3". Read matmul_half.cu first: the loader and the rings are the same.
//
// A block owns 128 queries of one head at a time, and a warp keeps a strip of 16 in its registers.

#include "hopper_ring.cuh"
#include "hopper_wgmma.cuh"
#include "overlap.cuh"

namespace hopper {

constexpr int QUERIES = GROUPS * 64;
constexpr int KEYS = 128;

using Tile = Panel<KEYS>[WIDTH / PANEL_COLUMNS];
struct Rings {
    Ring<Tile, 3> k, v;
};
extern __shared__ Rings rings[];

struct Jobs {
    int heads, n;

    __host__ __device__ int to_a_head() const { return (n + QUERIES - 1) / QUERIES; }
    __host__ __device__ int count() const { return heads * to_a_head(); }
    __device__ int head(int job) const { return job / to_a_head(); }
    __device__ int top_of_strip(int job) const { return job % to_a_head() * QUERIES + 16 * warp_index(); }

    // The tiles of keys are taken from the last, so the only one that can be short stays out of the loop.
    __device__ int last_tile() const { return (n - 1) / KEYS * KEYS; }
};

__device__ inline void load(const TensorMap& k, const TensorMap& v, Jobs jobs) {
    unsigned turn = 0;
    for (int job = blockIdx.x; job < jobs.count(); job += gridDim.x) {
        int head = jobs.head(job);
        for (int first = jobs.last_tile(); first >= 0; first -= KEYS, turn++) {
            auto copy = [&](const TensorMap& from, Tile& tile, Barrier& landed) {
                start_copy(tile[0], from, {0, first, head}, landed);
                start_copy(tile[1], from, {PANEL_COLUMNS, first, head}, landed);
            };
            rings->k.fill(turn, [&](Tile& tile, Barrier& landed) { copy(k, tile, landed); });
            rings->v.fill(turn, [&](Tile& tile, Barrier& landed) { copy(v, tile, landed); });
        }
    }
    rings->v.drain(turn);
}

// The two left factors, which stay in registers.
struct Factors {
    Fragment q[WIDTH / 16], weights[KEYS / 16];

    // Rows past the head's end repeat its last.
    __device__ void fetch_queries(const half* all, Jobs jobs, int job) {
#pragma unroll
        for (int r = 0; r < 2; r++) {
            int row = jobs.head(job) * jobs.n + min(jobs.top_of_strip(job) + 8 * r + row_in_square(), jobs.n - 1);
            const half* first = all + row * WIDTH + column_in_square();
#pragma unroll
            for (int x = 0; x < WIDTH / 8; x++) {
                q[x / 2].squares[x % 2 * 2 + r] = *reinterpret_cast<const unsigned*>(first + 8 * x);
            }
        }
    }

    // No product may be running.
    __device__ void take_weights(Strip<KEYS>& strip) {
        pin(strip.sums);
        strip.shrink_sums();
#pragma unroll
        for (int i = 0; i < KEYS; i += 16) weights[i / 16] = strip.weights(i);
    }

    __device__ void start_scores(Strip<KEYS>& strip, Factor k) const {
        start_batch<WIDTH>([&](int i) { start_product<true>(strip.scores, q[i / 16], k, i, i == 0); });
    }

    __device__ void start_values(Strip<KEYS>& strip, Factor v) const {
        pin(strip.sums);
        start_batch<KEYS>([&](int i) { start_product<false>(strip.sums, weights[i / 16], v, i, false); });
    }
};

// Once the scores are in, the tile of keys is free. Only so many of its rows are real.
__device__ inline void weigh(Strip<KEYS>& strip, unsigned turn, int keys = KEYS) {
    pin(strip.scores);
    rings->k.give_back(turn);
    if (keys < KEYS) strip.hide_keys_from(keys);
    strip.weigh();
    pin(strip.scores);
}

__device__ inline void attend(const half* q, half* out, Jobs jobs) {
    unsigned turn = 0;
    Factors factors;
    factors.fetch_queries(q, jobs, blockIdx.x);
    for (int job = blockIdx.x; job < jobs.count(); job += gridDim.x, turn++) {
        Strip<KEYS> strip;
        factors.start_scores(strip, rings->k.take(turn));
        wait_for_batches();
        weigh(strip, turn, jobs.n - jobs.last_tile());

        // Each round opens by waiting for the values that the last one started. At that one's end the wait
        // would be no later in the source, but the assembler would move it up, ahead of the weighing.
        unsigned first_turn = turn;
        auto finish_values = [&] {
            wait_for_batches();
            if (turn != first_turn) rings->v.give_back(turn - 1);
            factors.take_weights(strip);
        };
#pragma unroll 1
        for (int left = jobs.last_tile(); left > 0; left -= KEYS) {
            finish_values();
            factors.start_scores(strip, rings->k.take(turn + 1));
            factors.start_values(strip, rings->v.take(turn));
            wait_for_batches<1>();  // the scores, and not the values
            weigh(strip, ++turn);
        }
        finish_values();
        factors.start_values(strip, rings->v.take(turn));
        factors.fetch_queries(q, jobs, min(job + int(gridDim.x), jobs.count() - 1));
        wait_for_batches();
        pin(strip.sums);
        rings->v.give_back(turn);
        strip.store(out + jobs.head(job) * jobs.n * WIDTH, jobs.top_of_strip(job), jobs.n);
    }
}

__global__ void __launch_bounds__(THREADS, 1)
attention_in_groups(const half* q, const TensorMap* maps, half* out, Jobs jobs) {
    ON_HOPPER(take_roles([&] { maps[0].acquire(), maps[1].acquire(), rings->k.init(), rings->v.init(); },
                         [&] { load(maps[0], maps[1], jobs); },
                         [&] { attend(q, out, jobs); }));
}

inline void launch(const half* q, const half* k, const half* v, half* out, int heads, int n) {
    Jobs jobs = {heads, n};
    TensorMap* maps = new_maps({k, heads, n, WIDTH}, {v, heads, n, WIDTH}, KEYS);
    cudaFuncSetAttribute(attention_in_groups, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Rings));
    attention_in_groups<<<workers_for(jobs.count(), 1), THREADS, sizeof(Rings)>>>(q, maps, out, jobs);
    cudaFree(maps);
}

}  // namespace hopper

void launch_attention(const half* q, const half* k, const half* v, half* out, int heads, int n) {
    if (heads == 0 || n == 0) return;
    if (hopper::is_compiled_in()) {
        hopper::launch(q, k, v, out, heads, n);
    } else {
        launch_overlap(q, k, v, out, heads, n);
    }
}
