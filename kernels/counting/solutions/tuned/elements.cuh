// Goes through an array of bytes or of words with the whole grid, sixteen bytes a load.
//
// The array must start at a multiple of 16, as one from cudaMalloc does.
#pragma once

// Calls `visit` on each of this thread's share of the n elements.
template <class Element, class Visit>
__device__ inline void for_each_element(const Element* __restrict__ in, int n, Visit visit) {
    constexpr int BITS = 8 * sizeof(Element), TO_A_WORD = 32 / BITS, TO_A_LOAD = 4 * TO_A_WORD;
    int thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
#ifndef __clang__  // which cannot, and would warn
#pragma unroll 2
#endif
    for (int i = thread; i < n / TO_A_LOAD; i += threads) {
        uint4 sixteen = reinterpret_cast<const uint4*>(in)[i];
        unsigned words[4] = {sixteen.x, sixteen.y, sixteen.z, sixteen.w};
#pragma unroll
        for (int k = 0; k < TO_A_LOAD; k++) visit(Element(words[k / TO_A_WORD] >> BITS * (k % TO_A_WORD)));
    }
    if (thread < n % TO_A_LOAD) visit(in[n - 1 - thread]);
}
