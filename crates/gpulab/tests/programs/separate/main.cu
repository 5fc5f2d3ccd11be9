// A kernel that uses another file's device function and variables, and a C++ file's host function.
#include <cstdio>

#include "ramp.cuh"

void show(const int* memory, int count);

// The other file has a variable of this name too.
static __device__ int offset = 1;

__global__ void fill(int* values) { values[threadIdx.x] = ramp(threadIdx.x) + offset * slope; }

__global__ void count() { printf("%d calls\n", calls); }

int main() {
    int* values;
    cudaMalloc(&values, 8 * sizeof(int));
    fill<<<1, 8>>>(values);
    show(values, 8);
    count<<<1, 1>>>();
    cudaDeviceSynchronize();
    cudaFree(values);
}
