// One mistake for each argument. The line that is blamed says what must be said of it.
#include <signal.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <string>

__managed__ int flag;

__global__ void fill(int* data, int value) {
    data[threadIdx.x] = value;  // overrun error[out-of-bounds] `data[32]`; host-pointer error[out-of-bounds] host pointer
}
__global__ void twice(int* data) {
    data[threadIdx.x] *= 2;  // uninitialized error[uninitialized] `data[0]`
}
__global__ void insist(int n) {
    assert(n == 1);  // assert error[assert] n == 1
}
__global__ void hoard(int* data) {
    __shared__ int tile[16384];
    tile[threadIdx.x] = 1;
    __syncthreads();
    *data = tile[data[1]];
}
__global__ void raise_flag() { flag = 1; }
__global__ void speak() { printf("hello\n"); }
__global__ void forever(volatile int* data) { for (;;) data[0] = data[0] + 1; }

int main(int, char** arguments) {
    std::string mistake = arguments[1];
    int *data, *managed, *pinned, own[32];
    cudaMalloc(&data, sizeof own);  // leak warning[leak] `data` is never freed
    cudaMallocManaged(&managed, 1 << 20);
    cudaMallocHost(&pinned, sizeof own);
    cudaStream_t one, other, apart;
    cudaStreamCreate(&one);
    cudaStreamCreate(&other);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);

    if (mistake == "overrun") fill<<<1, 33>>>(data, 1);
    if (mistake == "host-pointer") fill<<<1, 32>>>(own, 1);
    if (mistake == "assert") insist<<<1, 1>>>(2);
    if (mistake == "uninitialized") {
        twice<<<1, 32>>>(data);
        cudaMemcpy(own, data, sizeof own, cudaMemcpyDeviceToHost);
    }
    if (mistake == "device-pointer") {
        printf("%d\n", data[3]);  // device-pointer error[host] `data`, which is in device memory
    }
    if (mistake == "managed-pending") {
        fill<<<1, 1024>>>(managed, 1);
        printf("%d\n", managed[5]);  // managed-pending error[race] the host reads `managed` while `fill`
    }
    if (mistake == "variable-pending") {
        raise_flag<<<1, 1>>>();
        printf("%d\n", flag);  // variable-pending error[race] the host reads `flag`
    }
    if (mistake == "pinned-pending") {
        cudaMemcpyAsync(data, pinned, sizeof own, cudaMemcpyHostToDevice, one);
        cudaStreamSynchronize(other);
        pinned[0] = pinned[1] + 1;  // pinned-pending error[race] the host writes `pinned` while a copy may still be reading
    }
    if (mistake == "two-streams") {
        fill<<<1, 32, 0, one>>>(data, 1);
        twice<<<1, 32, 0, other>>>(data);  // two-streams error[race] `twice` writes `data` while `fill`
    }
    if (mistake == "non-blocking") {
        fill<<<1, 32, 0, apart>>>(data, 1);
        cudaMemcpy(own, data, sizeof own, cudaMemcpyDeviceToHost);  // non-blocking error[race] cudaStreamNonBlocking
    }
    if (mistake == "ignored-launch") {
        fill<<<1, 2000>>>(data, 1);  // ignored-launch error[launch] which the program ignored
    }
    if (mistake == "much-shared") {
        hoard<<<1, 1>>>(managed);  // much-shared error[launch] arrays take 65,536 bytes
    }
    if (mistake == "ignored-copy") {
        cudaMemcpy(own, data, sizeof own, cudaMemcpyHostToDevice);  // ignored-copy error[host] write cudaMemcpyDeviceToHost
    }
    if (mistake == "freed") {
        cudaFree(managed);
        managed[0] = 1;  // freed error[host] after it was freed
    }
    if (mistake == "graph") {
        cudaGraph_t graph;
        cudaGraphCreate(&graph, 0);  // graph error[unsupported] cudaGraphCreate
    }
    if (mistake == "crash") {
        *(volatile int*)nullptr = 1;  // crash error[crash] null pointer
    }
    if (mistake == "silent") {
        speak<<<1, 1>>>();
        return 0;
    }
    if (mistake == "killed") {
        std::string large(32 << 20, 'x');
        cudaMalloc(&data, large.size());
        ualarm(50000, 0);
        for (;;) cudaMemcpy(data, large.data(), large.size(), cudaMemcpyHostToDevice);
    }
    // These three overrun first, to show that the finding is kept.
    if (mistake == "abort" || mistake == "fork" || mistake == "hang") fill<<<1, 33>>>(data, 1);
    if (mistake == "abort") abort();
    if (mistake == "fork" || mistake == "hang") {
        pid_t child = fork();
        if (child == 0) {
            setsid();
            pause();
        }
        printf("%d %d\n", getpid(), child);
        fflush(stdout);
    }
    if (mistake == "hang") forever<<<1, 1>>>(managed);

    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    if (mistake != "leak") cudaFree(data);
    cudaFree(managed);
    cudaFreeHost(pinned);
}
