// Times the runtime's calls by the host's clock: many tiny launches, and a large copy each way.
#include <chrono>
#include <cstdio>
#include <vector>

__global__ void count(int* counts) { counts[threadIdx.x]++; }

template <class Work>
static double seconds_of(Work work) {
    auto start = std::chrono::steady_clock::now();
    work();
    cudaDeviceSynchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main() {
    std::vector<char> host(256 << 20, 1);
    size_t bytes = host.size();
    int* device;
    cudaMalloc(&device, bytes);
    // The first copy also waits for the system to provide the array's pages.
    auto upload = [&] { cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice); };
    double first = seconds_of(upload), up = seconds_of(upload);
    double down = seconds_of([&] { cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost); });
    cudaFree(device);

    cudaMalloc(&device, 32 * sizeof(int));
    cudaMemset(device, 0, 32 * sizeof(int));
    double launches = seconds_of([&] {
        for (int i = 0; i < 10000; i++) count<<<1, 32>>>(device);
    });
    cudaFree(device);

    printf("%-28s%7.3f s\n", "10,000 launches of a warp", launches);
    printf("%-28s%7.3f GB/s\n", "256 MiB to a new array", bytes / first / 1e9);
    printf("%-28s%7.3f GB/s\n", "256 MiB to the device", bytes / up / 1e9);
    printf("%-28s%7.3f GB/s\n", "256 MiB to the host", bytes / down / 1e9);
}
