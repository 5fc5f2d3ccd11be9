// Vector add, 16 bytes at a time.
//
// One thread owns four neighbouring elements. The rungs below move 4 bytes an instruction, which
// keeps too few in flight (fours.cuh).

#include "fours.cuh"

constexpr int THREADS = 256;

__global__ void vector_add(const float* __restrict__ a, const float* __restrict__ b,
                           float* __restrict__ c, int n) {
    int i = first_of_four();
    Four<float> sums = load_four(a, i, n);
    Four<float> addends = load_four(b, i, n);
#pragma unroll
    for (int k = 0; k < 4; k++) sums.at[k] += addends.at[k];
    store_four(c, i, n, sums);
}

void launch_vector_add(const float* a, const float* b, float* c, int n) {
    if (n == 0) return;
    vector_add<<<blocks_for_fours(n, THREADS), THREADS>>>(a, b, c, n);
}
