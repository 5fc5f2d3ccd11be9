// Goes through an array of bytes with the whole grid, sixteen bytes a load.
//
// The array must start at a multiple of 16, as one from cudaMalloc does.
#pragma once

// Calls `visit` on each of this thread's share of the n bytes.
template <class Visit>
__device__ inline void for_each_byte(const unsigned char* __restrict__ in, int n, Visit visit) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
#pragma unroll 2
    for (int i = thread; i < n / 16; i += threads) {
        uint4 sixteen = reinterpret_cast<const uint4*>(in)[i];
        unsigned words[4] = {sixteen.x, sixteen.y, sixteen.z, sixteen.w};
#pragma unroll
        for (int k = 0; k < 16; k++) visit(words[k / 4] >> 8 * (k % 4) & 0xff);
    }
    if (thread < n % 16) visit(in[n - 1 - thread]);
}
