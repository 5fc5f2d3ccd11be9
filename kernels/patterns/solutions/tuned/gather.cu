// Gather, four elements a thread.
//
// One thread owns four neighbouring elements of `out`. The reference's thread waits for one index
// and then for one value; this one waits as often, for four of each. What is left is the cost of the
// pattern itself: each random read brings at least a 32-byte sector from memory, to use 4 bytes.

#include "fours.cuh"

constexpr int THREADS = 256;

__global__ void gather(const int* __restrict__ in, const int* __restrict__ indices,
                       int* __restrict__ out, int n) {
    int i = first_of_four();
    if (i >= n) return;
    Four<int> from = load_four(indices, i, n);  // past the end, 0: a safe place to read
    Four<int> values;
#pragma unroll
    for (int k = 0; k < 4; k++) values.at[k] = in[from.at[k]];
    store_four(out, i, n, values);
}

void launch_gather(const int* in, const int* indices, int* out, int n) {
    if (n == 0) return;
    gather<<<blocks_for_fours(n, THREADS), THREADS>>>(in, indices, out, n);
}
