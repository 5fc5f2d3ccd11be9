// find_repeats by flag, scan and scatter, as CS149 teaches it and its students write it.
//
// One thread owns one element. The flags are kept, and a copy of them is scanned, so that the
// scatter can ask one array whether an element repeats and the other where its index goes. The host
// waits after each step. The reference does without the copy and the waits.

#include "scan.cu"

__global__ void flag_repeats(const int* input, int n, int* flags) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) flags[i] = i + 1 < n && input[i] == input[i + 1];
}

__global__ void scatter_repeats(const int* flags, const int* places, int n, int* output) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && flags[i]) output[places[i]] = i;
}

int find_repeats(int* input, int length, int* output) {
    if (length == 0) return 0;
    int *flags, *places;
    cudaMalloc(&flags, length * sizeof(int));
    cudaMalloc(&places, next_power_of_two(length) * sizeof(int));

    flag_repeats<<<blocks_for(length), BLOCK>>>(input, length, flags);
    cudaDeviceSynchronize();

    cudaMemcpy(places, flags, length * sizeof(int), cudaMemcpyDeviceToDevice);
    exclusive_scan(flags, length, places);

    scatter_repeats<<<blocks_for(length), BLOCK>>>(flags, places, length, output);
    cudaDeviceSynchronize();

    // The last element is never a repeat, so every repeat comes before it.
    int count;
    cudaMemcpy(&count, places + length - 1, sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(places);
    cudaFree(flags);
    return count;
}
