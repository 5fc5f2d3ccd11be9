// One warp's sixteen queries: their scores against a tile of keys, and their weighted sums of values so far.
//
// With mma it is known that four neighbouring lanes share a row, and that the sums of one product lie just as
// the left factor of the next must. A lane has a share in two rows, 8 apart, which `r` tells apart.
#pragma once

#include "mma.cuh"

constexpr int WIDTH = 128;  // of a head

// Turns a product of q and k into a power of 2: log2(e) / sqrt(WIDTH).
constexpr float SCALE = 1.44269504f / 11.3137085f;

// Weights are taken against a recent greatest score, and not always the very greatest. They may grow to
// 2^SLACK, which a half holds as exactly as it does 1, and so the sums seldom have to shrink.
constexpr float SLACK = 8;

__device__ inline float power_of_2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ inline unsigned pack(float low, float high) {
    half2 pair = __floats2half2_rn(low, high);
    return reinterpret_cast<unsigned&>(pair);
}

template <int KEYS>
struct Strip {
    Sums scores[KEYS / 8];
    Sums sums[WIDTH / 8] = {};
    float most[2] = {-INFINITY, -INFINITY};
    float total[2] = {};  // of this lane's columns alone, until the end
    float shrink[2];      // brings the sums to the scale of the latest weights

    __device__ void hide_keys_from(int first) {
#pragma unroll
        for (int x = 0; x < KEYS / 4; x++) {
            if (x / 2 * 8 + column_in_square() + x % 2 < first) continue;
            scores[x / 2].at[0][x % 2] = scores[x / 2].at[1][x % 2] = -INFINITY;
        }
    }

    // The online step: replaces the scores by weights. The sums must shrink before more is added to them.
    __device__ void weigh() {
#pragma unroll
        for (int r = 0; r < 2; r++) {
            float before = most[r], greatest = greatest_score(r);
            if ((greatest - before) * SCALE > SLACK) most[r] = greatest;
            shrink[r] = power_of_2((before - most[r]) * SCALE);
            total[r] *= shrink[r];
            float offset = -most[r] * SCALE;
#pragma unroll
            for (Sums& it : scores) {
                for (float& score : it.at[r]) total[r] += score = power_of_2(score * SCALE + offset);
            }
        }
    }

    __device__ void shrink_sums() {
        if (__all_sync(EVERY_LANE, shrink[0] == 1 && shrink[1] == 1)) return;
#pragma unroll
        for (Sums& it : sums) {
            for (float& sum : it.at[0]) sum *= shrink[0];
            for (float& sum : it.at[1]) sum *= shrink[1];
        }
    }

    // The weights of sixteen keys, as a left factor.
    __device__ Fragment weights(int first) const {
        const Sums &left = scores[first / 8], &right = scores[first / 8 + 1];
        return {pack(left.at[0][0], left.at[0][1]), pack(left.at[1][0], left.at[1][1]),
                pack(right.at[0][0], right.at[0][1]), pack(right.at[1][0], right.at[1][1])};
    }

    // Its rows start at `top`, in a head that has n.
    __device__ void store(half* head, int top, int n) const {
#pragma unroll
        for (int r = 0; r < 2; r++) {
            float whole = total[r] + __shfl_xor_sync(EVERY_LANE, total[r], 1);
            float scale = __fdividef(1, whole + __shfl_xor_sync(EVERY_LANE, whole, 2));
            int row = top + 8 * r + row_in_square();
            if (row >= n) continue;
            half* first = head + row * WIDTH + column_in_square();
#pragma unroll
            for (int x = 0; x < WIDTH / 8; x++) {
                const float* pair = sums[x].at[r];
                *reinterpret_cast<half2*>(first + 8 * x) = __floats2half2_rn(pair[0] * scale, pair[1] * scale);
            }
        }
    }

private:
    __device__ float greatest_score(int r) const {
        float greatest = -INFINITY;
#pragma unroll
        for (const Sums& it : scores) greatest = fmaxf(greatest, fmaxf(it.at[r][0], it.at[r][1]));
        greatest = fmaxf(greatest, __shfl_xor_sync(EVERY_LANE, greatest, 1));
        return fmaxf(greatest, __shfl_xor_sync(EVERY_LANE, greatest, 2));
    }
};
