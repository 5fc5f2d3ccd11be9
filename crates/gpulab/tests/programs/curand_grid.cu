// cuRAND fills an array, which a 2-D grid of 3-D blocks reads. Only the distributions are printed,
// since the stand-in's numbers are not a card's.
#include <curand.h>
#include <curand_kernel.h>

#include <cmath>
#include <cstdio>
#include <vector>

__device__ int thread_number() {
    int block = blockIdx.y * gridDim.x + blockIdx.x;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    return block * blockDim.x * blockDim.y * blockDim.z + thread;
}

__global__ void centre(const float* in, float* out) { out[thread_number()] = 2 * in[thread_number()] - 1; }

// The generators for kernels are NVIDIA's own code, so their numbers are a card's.
__global__ void draw() {
    curandState state;
    curand_init(7, 0, 0, &state);
    printf("drawn in a kernel: %u\n", curand(&state));
}

template <class T>
void describe(const char* name, const T* memory, int n, double mean, double variance) {
    std::vector<T> values(n);
    cudaMemcpy(values.data(), memory, n * sizeof(T), cudaMemcpyDeviceToHost);
    double sum = 0, squares = 0;
    for (T value : values) sum += value, squares += (value - mean) * (value - mean);
    printf("%s: mean %s, variance %s\n", name, std::fabs(sum / n - mean) < 5 * std::sqrt(variance / n) ? "right" : "wrong",
           std::fabs(squares / n / variance - 1) < 0.08 ? "right" : "wrong");
}

int main() {
    const dim3 grid(8, 8), block(8, 8, 4);
    const int n = 64 * 256;
    float *in, *out;
    unsigned* counts;
    cudaMalloc(&in, n * sizeof(float));
    cudaMalloc(&out, n * sizeof(float));
    cudaMalloc(&counts, n * sizeof(unsigned));
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetPseudoRandomGeneratorSeed(generator, 1234);

    curandGenerateUniform(generator, in, n);
    centre<<<grid, block>>>(in, out);
    describe("uniform", out, n, 0, 1.0 / 3);
    curandGenerateNormal(generator, in, n, 3, 2);
    describe("normal", in, n, 3, 4);
    curandGenerateLogNormal(generator, in, n, 0, 0.25f);
    describe("log-normal", in, n, std::exp(1.0 / 32), (std::exp(1.0 / 16) - 1) * std::exp(1.0 / 16));
    curandGeneratePoisson(generator, counts, n, 20);
    describe("Poisson", counts, n, 20, 20);
    printf("an odd count of normals: status %d\n", curandGenerateNormal(generator, in, 3, 0, 1));
    draw<<<1, 1>>>();
    cudaDeviceSynchronize();

    curandDestroyGenerator(generator);
    cudaFree(in);
    cudaFree(out);
    cudaFree(counts);
}
