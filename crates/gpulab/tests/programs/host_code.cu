// Real host code: the C++ library, files and threads, with a default stream for each thread.
#include <fstream>
#include <iostream>
#include <numeric>
#include <thread>
#include <vector>

#include "check.h"

template <class T>
__global__ void scale(T* data, T factor) { data[threadIdx.x] *= factor; }

static void work(std::vector<int>& values, int factor) {
    int* on_card;
    size_t bytes = values.size() * sizeof(int);
    CHECK(cudaMallocAsync(&on_card, bytes, cudaStreamPerThread));
    CHECK(cudaMemcpyAsync(on_card, values.data(), bytes, cudaMemcpyDefault, cudaStreamPerThread));
    scale<<<1, values.size(), 0, cudaStreamPerThread>>>(on_card, factor);
    CHECK(cudaMemcpyAsync(values.data(), on_card, bytes, cudaMemcpyDefault, cudaStreamPerThread));
    CHECK(cudaFreeAsync(on_card, cudaStreamPerThread));
    CHECK(cudaStreamSynchronize(cudaStreamPerThread));
}

int main() {
    std::vector<std::vector<int>> rows(4, std::vector<int>(100));
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++) {
        std::iota(rows[i].begin(), rows[i].end(), 0);
        threads.emplace_back(work, std::ref(rows[i]), i + 2);
    }
    for (auto& thread : threads) thread.join();
    {
        std::ofstream file("sums.txt");
        for (auto& row : rows) file << std::accumulate(row.begin(), row.end(), 0) << '\n';
    }
    std::cout << std::ifstream("sums.txt").rdbuf();
    std::remove("sums.txt");
}
