// Plain C++, which calls the runtime and never meets nvcc's front end.
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

void show(const int* memory, int count) {
    std::vector<int> values(count);
    cudaMemcpy(values.data(), memory, count * sizeof(int), cudaMemcpyDeviceToHost);
    for (int value : values) printf("%d\n", value);
}
