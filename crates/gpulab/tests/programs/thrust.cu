// Thrust's own kernels, and a stencil of ours on its vectors. Right use of it gets no finding.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <cstdio>

constexpr int N = 20000;

__global__ void stencil(const int* in, int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N) out[i] = (i > 0 ? in[i - 1] : 0) + in[i] + (i + 1 < N ? in[i + 1] : 0);
}

struct Shuffle {
    __device__ int operator()(int i) const { return i * 7 % N; }
};

static void show(const char* what, const thrust::host_vector<int>& values) {
    printf("%s: %d %d %d ... %d\n", what, values[0], values[1], values[2], values.back());
}

int main() {
    thrust::device_vector<int> in(N), places(N), out(N);
    thrust::sequence(in.begin(), in.end());
    thrust::transform(in.begin(), in.end(), places.begin(), Shuffle());
    thrust::scatter(in.begin(), in.end(), places.begin(), out.begin());
    show("scattered", out);
    stencil<<<(N + 255) / 256, 256>>>(thrust::raw_pointer_cast(out.data()), thrust::raw_pointer_cast(in.data()));
    show("stencil", in);
    thrust::sort(in.begin(), in.end());
    show("sorted", in);
    thrust::exclusive_scan(in.begin(), in.end(), out.begin());
    show("scanned", out);
    printf("sum %d\n", thrust::reduce(in.begin(), in.end()));
}
