// A larger heap for a kernel's malloc, the width of shared memory's banks, and a card as its own peer.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include "check.h"

const size_t block_bytes = 40 << 20;

__global__ void use_heap(int* last) {
    char* block = (char*)malloc(block_bytes);
    *last = -1;
    if (!block) return;
    block[block_bytes - 1] = 42;
    *last = block[block_bytes - 1];
    free(block);
}

int main() {
    size_t heap_bytes;
    CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    CHECK(cudaDeviceGetLimit(&heap_bytes, cudaLimitMallocHeapSize));
    printf("the heap has %zu MiB\n", heap_bytes >> 20);

    int *words, last;
    CHECK(cudaMalloc(&words, 3 * sizeof(int)));
    use_heap<<<1, 1>>>(words);
    CHECK(cudaMemcpyPeer(words + 1, 0, words, 0, sizeof(int)));
    CHECK(cudaMemcpyPeerAsync(words + 2, 0, words + 1, 0, sizeof(int)));
    CHECK(cudaMemcpy(&last, words + 2, sizeof last, cudaMemcpyDeviceToHost));
    printf("the last byte is %d\n", last);

    cudaSharedMemConfig banks;
    CHECK(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    CHECK(cudaDeviceGetSharedMemConfig(&banks));
    printf("banks of four bytes: %d\n", banks == cudaSharedMemBankSizeFourByte);
    CHECK(cudaFree(words));
}
