// Map, 16 bytes at a time.
//
// One thread of a one-dimensional launch owns four neighbouring elements. The reference moves
// 4 bytes an instruction, which keeps too few in flight (fours.cuh).

#include "fours.cuh"

constexpr int THREADS = 256;

__global__ void map(const int* __restrict__ in, int* __restrict__ out, int n) {
    int i = first_of_four();
    Four<int> values = load_four(in, i, n);
#pragma unroll
    for (int k = 0; k < 4; k++) values.at[k] += 10;
    store_four(out, i, n, values);
}

void launch_map(const int* in, int* out, int n) {
    if (n == 0) return;
    map<<<blocks_for_fours(n, THREADS), THREADS>>>(in, out, n);
}
