// Attention with no tensor cores, and a warp for each query.
//
// One lane owns four of the query's 128 columns. The warp goes through the keys one by one, with softmax
// in its online form, so no score is ever stored. But every warp reads all of k and v for itself, and
// each score takes five shuffles.

#include <cuda_fp16.h>

#include "../tuned/over_block.cuh"

constexpr int WIDTH = 128;
constexpr int MINE = WIDTH / WARP_LANES;
constexpr int WARPS = 8;

struct alignas(8) Share {
    half at[MINE];
};

__global__ void attention(const Share* q, const Share* k, const Share* v, Share* out, int n) {
    int query = blockIdx.x * WARPS + warp_index();
    if (query >= n) return;
    auto index = [=](int row) { return (blockIdx.y * n + row) * WARP_LANES + lane_index(); };

    Share asked = q[index(query)];
    float most = LOWEST, total = 0, sums[MINE] = {};
    for (int row = 0; row < n; row++) {
        Share key = k[index(row)], value = v[index(row)];
        float score = 0, before = most;
        for (int i = 0; i < MINE; i++) score += float(asked.at[i]) * float(key.at[i]);
        score = over_warp<Sum>(score) * rsqrtf(WIDTH);
        most = fmaxf(most, score);
        float shrink = __expf(before - most), weight = __expf(score - most);
        total = total * shrink + weight;
        for (int i = 0; i < MINE; i++) sums[i] = sums[i] * shrink + weight * float(value.at[i]);
    }
    Share answer;
    for (int i = 0; i < MINE; i++) answer.at[i] = half(sums[i] / total);
    out[index(query)] = answer;
}

void launch_attention(const half* q, const half* k, const half* v, half* out, int heads, int n) {
    if (heads == 0 || n == 0) return;
    auto shares = [](const half* matrix) { return reinterpret_cast<const Share*>(matrix); };
    dim3 grid((n + WARPS - 1) / WARPS, heads), block(WARPS * WARP_LANES);
    attention<<<grid, block>>>(shares(q), shares(k), shares(v), reinterpret_cast<Share*>(out), n);
}
