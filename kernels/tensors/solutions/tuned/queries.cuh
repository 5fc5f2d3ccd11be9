// The steps of attention, with scores, weights and sums all in registers.
//
// A block of four warps owns 128 queries of one head, and a warp two strips of 16. The method is Dao's,
// "FlashAttention-2".
#pragma once

#include "half_tile.cuh"
#include "strip.cuh"

constexpr int THREADS = 4 * WARP_LANES;
constexpr int STRIPS = 2;  // each fragment of k or v that a warp loads serves them both
constexpr int QUERIES = 4 * STRIPS * 16;
constexpr int KEYS = 64;

struct Tiles {
    HalfTile<QUERIES, WIDTH> q;
    HalfTile<KEYS, WIDTH> k, v;
};

// This block's head of q, k or v.
__device__ inline HalfMatrix head_of(const half* heads, int n) {
    return {heads + blockIdx.y * n * WIDTH, n, WIDTH};
}

// This warp's queries.
struct Queries {
    Strip<KEYS> strips[STRIPS];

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
        for (Strip<KEYS>& strip : strips) {
            if (keys < KEYS) strip.hide_keys_from(keys);
            strip.weigh();
            strip.shrink_sums();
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
        for (int s = 0; s < STRIPS; s++) {
            strips[s].store(out + blockIdx.y * n * WIDTH, blockIdx.x * QUERIES + top(s), n);
        }
    }
};
