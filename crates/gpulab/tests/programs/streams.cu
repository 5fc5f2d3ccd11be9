// Streams that are ordered in each way that CUDA has, so that none of this is a race.
#include <cuda_profiler_api.h>

#include "check.h"

constexpr int CHUNK = 3000, CHUNKS = 4;

__global__ void step(int* data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] = 2 * data[i] + 1;
}
__global__ void paint(unsigned char* pixels, int channel) { pixels[3 * threadIdx.x + channel] = channel + 1; }

static void add_up(void* data) {
    int* values = (int*)data;
    for (int i = 1; i < CHUNK; i++) values[0] += values[i];
}

int main() {
    CHECK(cudaProfilerStart());
    int *pinned, *on_card;
    CHECK(cudaMallocHost(&pinned, CHUNKS * CHUNK * sizeof(int)));
    CHECK(cudaMalloc(&on_card, CHUNKS * CHUNK * sizeof(int)));
    cudaStream_t streams[CHUNKS], apart;
    cudaEvent_t start, end;
    for (auto& stream : streams) CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamCreateWithPriority(&apart, cudaStreamNonBlocking, -1));
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));

    // The host fills each chunk while the ones before it are in flight.
    CHECK(cudaEventRecord(start));
    for (int c = 0; c < CHUNKS; c++) {
        int *host = pinned + c * CHUNK, *device = on_card + c * CHUNK;
        for (int i = 0; i < CHUNK; i++) host[i] = c + i;
        CHECK(cudaMemcpyAsync(device, host, CHUNK * sizeof(int), cudaMemcpyHostToDevice, streams[c]));
        step<<<12, 256, 0, streams[c]>>>(device, CHUNK);
    }
    step<<<47, 256>>>(on_card, CHUNKS * CHUNK);  // the default stream waits for blocking ones
    CHECK(cudaEventRecord(end));
    CHECK(cudaStreamWaitEvent(apart, end));
    CHECK(cudaMemcpyAsync(pinned, on_card + CHUNK, CHUNK * sizeof(int), cudaMemcpyDeviceToHost, apart));
    CHECK(cudaLaunchHostFunc(apart, add_up, pinned));
    while (cudaStreamQuery(apart) == cudaErrorNotReady) {}
    printf("sum %d\n", pinned[0]);

    float ms;
    while (cudaEventQuery(end) == cudaErrorNotReady) {}
    CHECK(cudaEventElapsedTime(&ms, start, end));
    printf("it took some time: %d\n", ms > 0.001f);

    // Three streams write neighbouring bytes.
    for (int c = 0; c < 3; c++) paint<<<1, 4, 0, streams[c]>>>((unsigned char*)on_card, c);
    CHECK(cudaMemcpy(pinned, on_card, 12, cudaMemcpyDeviceToHost));
    printf("pixels %08x\n", pinned[0]);

    unsigned flags;
    int priority;
    CHECK(cudaStreamGetFlags(apart, &flags));
    CHECK(cudaStreamGetPriority(apart, &priority));
    printf("flags %u, priority %d\n", flags, priority);
    CHECK(cudaProfilerStop());
    CHECK(cudaDeviceReset());
}
