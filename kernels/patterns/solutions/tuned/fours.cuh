// Moves an array four elements at a time.
//
// A thread that asks for 4 bytes and then waits leaves too few bytes in flight to keep the memory
// busy. One instruction can ask for 16, if the address is a multiple of 16: so arrays must start on
// one, as those from cudaMalloc do, and `i` below must be a multiple of 4.
#pragma once

template <class T>
struct alignas(16) Four {
    T at[4];
};

// How many blocks of `threads` threads it takes to give every four of n elements a thread.
inline int blocks_for_fours(int n, int threads) { return (n + 4 * threads - 1) / (4 * threads); }

// The first of this thread's four elements, in a one-dimensional launch.
__device__ inline int first_of_four() { return 4 * (blockIdx.x * blockDim.x + threadIdx.x); }

// Elements i to i + 3 of an array of n. Those that lie outside it read as 0.
template <class T>
__device__ inline Four<T> load_four(const T* array, int i, int n) {
    if (i >= 0 && i + 4 <= n) return *reinterpret_cast<const Four<T>*>(array + i);
    Four<T> four;
#pragma unroll
    for (int k = 0; k < 4; k++) four.at[k] = i >= 0 && i + k < n ? array[i + k] : 0;
    return four;
}

// Stores those of elements i to i + 3 that lie within an array of n.
template <class T>
__device__ inline void store_four(T* array, int i, int n, Four<T> four) {
    if (i + 4 <= n) {
        *reinterpret_cast<Four<T>*>(array + i) = four;
        return;
    }
#pragma unroll
    for (int k = 0; k < 4; k++) {
        if (i + k < n) array[i + k] = four.at[k];
    }
}
