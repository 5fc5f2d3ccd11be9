// The functors that Thrust and CUB had when their tutorials were written.
#include <thrust/functional.h>

#include <cstdio>
#include <cub/block/block_reduce.cuh>

struct Scale : thrust::unary_function<int, int> {
    __device__ result_type operator()(argument_type x) const { return 3 * thrust::identity<int>()(x); }
};

__global__ void largest() {
    using Reduce = cub::BlockReduce<int, 64>;
    __shared__ Reduce::TempStorage storage;
    int most = Reduce(storage).Reduce(Scale()(threadIdx.x), cub::Max());
    if (threadIdx.x == 0) printf("%d\n", most);
}

int main() {
    largest<<<1, 64>>>();
    cudaDeviceSynchronize();
}
