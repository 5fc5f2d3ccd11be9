// The steps of attention, with scores, weights and sums all in registers.
//
// A block of four warps owns 128 queries of one head, and a warp two strips of 16. With mma it is known
// that four neighbouring lanes share a row, and that the sums of one product lie just as the left factor
// of the next must. The method is Dao's, "FlashAttention-2".
#pragma once

#include "half_tile.cuh"

constexpr int WIDTH = 128;
constexpr int THREADS = 4 * WARP_LANES;
constexpr int STRIPS = 2;  // each fragment of k or v that a warp loads serves them both
constexpr int QUERIES = 4 * STRIPS * 16;
constexpr int KEYS = 64;

// Turns a product of q and k into a power of 2: log2(e) / sqrt(WIDTH).
constexpr float SCALE = 1.44269504f / 11.3137085f;

struct Tiles {
    HalfTile<QUERIES, WIDTH> q;
    HalfTile<KEYS, WIDTH> k, v;
};

// This block's head of q, k or v.
__device__ inline HalfMatrix head_of(const half* heads, int n) {
    return {heads + blockIdx.y * n * WIDTH, n, WIDTH};
}

__device__ inline float power_of_2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ inline unsigned pack(float low, float high) {
    half2 pair = __floats2half2_rn(low, high);
    return reinterpret_cast<unsigned&>(pair);
}

// Sixteen queries. A lane has a share in two of their rows, 8 apart, which `r` tells apart.
struct Strip {
    Sums scores[KEYS / 8];
    Sums sums[WIDTH / 8] = {};
    float most[2] = {-INFINITY, -INFINITY};
    float total[2] = {};  // of this lane's columns alone, until the end

    __device__ void hide_keys_from(int first) {
#pragma unroll
        for (int x = 0; x < KEYS / 4; x++) {
            if (x / 2 * 8 + column_in_square() + x % 2 < first) continue;
            scores[x / 2].at[0][x % 2] = scores[x / 2].at[1][x % 2] = -INFINITY;
        }
    }

    // The online step: replaces a row's scores by weights, and brings its sums so far to the same scale.
    __device__ void weigh(int r) {
        float greatest = most[r];
#pragma unroll
        for (const Sums& it : scores) greatest = fmaxf(greatest, fmaxf(it.at[r][0], it.at[r][1]));
        greatest = fmaxf(greatest, __shfl_xor_sync(EVERY_LANE, greatest, 1));
        greatest = fmaxf(greatest, __shfl_xor_sync(EVERY_LANE, greatest, 2));
        float shrink = power_of_2((most[r] - greatest) * SCALE), offset = -greatest * SCALE;
        most[r] = greatest;
        total[r] *= shrink;
#pragma unroll
        for (Sums& it : scores) {
            for (float& score : it.at[r]) total[r] += score = power_of_2(score * SCALE + offset);
        }
#pragma unroll
        for (Sums& it : sums) {
            for (float& sum : it.at[r]) sum *= shrink;
        }
    }

    // The weights of sixteen keys, as a left factor.
    __device__ Fragment weights(int first) const {
        const Sums &left = scores[first / 8], &right = scores[first / 8 + 1];
        return {pack(left.at[0][0], left.at[0][1]), pack(left.at[1][0], left.at[1][1]),
                pack(right.at[0][0], right.at[0][1]), pack(right.at[1][0], right.at[1][1])};
    }

    __device__ void store(int r, half* out, int row, int n) const {
        float whole = total[r] + __shfl_xor_sync(EVERY_LANE, total[r], 1);
        float scale = 1 / (whole + __shfl_xor_sync(EVERY_LANE, whole, 2));
        if (row >= n) return;
        out += (blockIdx.y * n + row) * WIDTH + column_in_square();
#pragma unroll
        for (int x = 0; x < WIDTH / 8; x++) {
            const float* pair = sums[x].at[r];
            *reinterpret_cast<half2*>(out + 8 * x) = __floats2half2_rn(pair[0] * scale, pair[1] * scale);
        }
    }
};

// This warp's queries.
struct Queries {
    Strip strips[STRIPS];

    __device__ static int top(int s) { return (warp_index() * STRIPS + s) * 16; }

    // Only the first `keys` rows of the tile of k are real.
    __device__ void weigh_keys(const Tiles& tiles, int keys) {
#pragma unroll
        for (int i = 0; i < STRIPS * KEYS / 8; i++) strips[i % STRIPS].scores[i / STRIPS] = {};
#pragma unroll
        for (int i = 0; i < WIDTH; i += 16) {
            Fragment q[STRIPS] = {tiles.q.fragment(top(0), i), tiles.q.fragment(top(1), i)};
#pragma unroll
            for (int x = 0; x < KEYS / 8; x += 2) {
                // A row of k is a column of the right factor, so its squares are transposed already.
                Fragment k = tiles.k.fragment(8 * x, i);
#pragma unroll
                for (int s = 0; s < STRIPS; s++) {
                    multiply_add(strips[s].scores[x], q[s], k.squares[0], k.squares[2]);
                    multiply_add(strips[s].scores[x + 1], q[s], k.squares[1], k.squares[3]);
                }
            }
        }
#pragma unroll
        for (Strip& strip : strips) {
            if (keys < KEYS) strip.hide_keys_from(keys);
            strip.weigh(0);
            strip.weigh(1);
        }
    }

    __device__ void add_values(const Tiles& tiles) {
#pragma unroll
        for (int i = 0; i < KEYS; i += 16) {
            Fragment weights[STRIPS] = {strips[0].weights(i), strips[1].weights(i)};
#pragma unroll
            for (int x = 0; x < WIDTH / 8; x += 2) {
                Fragment v = tiles.v.fragment<true>(i, 8 * x);
#pragma unroll
                for (int s = 0; s < STRIPS; s++) {
                    multiply_add(strips[s].sums[x], weights[s], v.squares[0], v.squares[1]);
                    multiply_add(strips[s].sums[x + 1], weights[s], v.squares[2], v.squares[3]);
                }
            }
        }
    }

    __device__ void store(half* out, int n) const {
#pragma unroll
        for (int i = 0; i < 2 * STRIPS; i++) {
            int s = i / 2, r = i % 2;
            strips[s].store(r, out, blockIdx.x * QUERIES + top(s) + 8 * r + row_in_square(), n);
        }
    }
};
