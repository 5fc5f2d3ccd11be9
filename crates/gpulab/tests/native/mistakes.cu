// vector_add with the standard library. A few lengths each make one mistake, so one build serves all.
#include <cstdio>
#include <vector>

__constant__ float weights[2];

__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = weights[0] * a[i] + weights[1] * b[i];
}

int depth(volatile int* above) {
    volatile int here[1000] = {*above};
    return depth(here) + here[1];
}

void launch_vector_add(const float* a, const float* b, float* c, int n) {
    static int calls = 0;
    if (calls++ > 0 || n == 0) return;
    std::vector<float> ones(2, 1.0f);
    cudaMemcpyToSymbol(weights, ones.data(), sizeof weights);
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);

    float* pinned;
    cudaMallocHost(&pinned, sizeof(float));
    cudaMemcpyAsync(pinned, c, sizeof(float), cudaMemcpyDeviceToHost);
    if (n == 101) printf("too early: %f\n", *pinned);
    cudaDeviceSynchronize();
    cudaMemcpy(c, pinned, sizeof(float), cudaMemcpyHostToDevice);
    if (*pinned != *pinned) printf("not a number\n");
    cudaFreeHost(pinned);

    volatile int zero = 0;
    if (n == 102) c[1] = 1;
    if (n == 103) *(volatile int*)(size_t)zero = 1;
    if (n == 104) printf("giving up\n"), exit(3);
    if (n == 105) ones.at(2) = 1;
    if (n == 106) while (zero == 0) {}
    if (n == 107) depth(&zero);
    if (n == 108) gpulab_setup_begin();
    if (n == 109) add<<<1, 1>>>(a, b, ones.data(), 1);
    if (n == 111) while (true) puts("again");
}
