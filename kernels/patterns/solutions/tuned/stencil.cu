// The seven-point stencil, in registers.
//
// One thread owns four neighbouring elements of `out`, and reads twelve: those, and four on each
// side. Its neighbours ask for the same bytes at the same moment, so the L1 cache does the work of
// the reference's shared window, with no barrier, and 16 bytes an instruction (fours.cuh).

#include "fours.cuh"

constexpr int THREADS = 256;

__global__ void stencil(const int* __restrict__ in, int* __restrict__ out, int n) {
    int i = first_of_four();
    Four<int> left = load_four(in, i - 4, n);
    Four<int> own = load_four(in, i, n);
    Four<int> right = load_four(in, i + 4, n);

    // Start with the window of element i - 1. Each step drops one element and gains another.
    int sum = own.at[0] + own.at[1] + own.at[2];
#pragma unroll
    for (int k = 0; k < 4; k++) sum += left.at[k];
    int gained[4] = {own.at[3], right.at[0], right.at[1], right.at[2]};
    Four<int> sums;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        sum += gained[k] - left.at[k];
        sums.at[k] = sum;
    }
    store_four(out, i, n, sums);
}

void launch_stencil(const int* in, int* out, int n) {
    if (n == 0) return;
    stencil<<<blocks_for_fours(n, THREADS), THREADS>>>(in, out, n);
}
