// Times NVIDIA's libraries on the problems that our tuned kernels solve. `gpulab peers` builds and
// runs it; by hand, that is
//
//     nvcc -O3 -std=c++17 -arch=native libraries.cu -lcublas -o libraries
//     ./libraries scan 40000000 transpose 8192x8192
//
// Each problem and its sizes give one line: its median time in milliseconds. Inputs are already on the
// device, and temporary storage is allocated before the clock starts.

#include <cstdio>
#include <functional>
#include <map>
#include <sstream>
#include <string>
#include <tuple>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/random.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/shuffle.h>

#include "stopwatch.cuh"

template <class T>
using Array = thrust::device_vector<T>;

// Well-mixed values, since a card moves zeros faster than real data, and multiplies them with less power.
template <class T>
__global__ void fill(T* values, int n, unsigned long long choices, double step, double least) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned long long bits = (i + 1ull) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93;
    if (i < n) values[i] = T(least + step * ((bits >> 32) % choices));
}

// Each value is one of so many `choices`, which go up from `least` by `step`.
template <class T>
Array<T> mixed(int n, unsigned long long choices, double step = 1, double least = 0) {
    Array<T> values(n);
    fill<<<n / 256 + 1, 256>>>(values.data().get(), n, choices, step, least);
    return values;
}

template <class T>
Array<T> digits(int n) {
    return mixed<T>(n, 10);
}

// Times `call(storage, bytes, input, output)`, which says how many bytes it needs if given no storage.
template <class In, class Out, class Call>
double time_cub(Array<In> input, Array<Out> output, Call call) {
    size_t bytes = 0;
    check(call(nullptr, bytes, input.data().get(), output.data().get()));
    Array<char> storage(bytes);
    return median_ms(
        [&] { check(call(storage.data().get(), bytes, input.data().get(), output.data().get())); });
}

template <class Call>
double time_cub(int n, Call call) {
    return time_cub(digits<int>(n), Array<int>(n), call);
}

double histogram(int n, int values) {
    auto call = [&](void* storage, size_t& bytes, unsigned char* input, unsigned* counts) {
        return cub::DeviceHistogram::HistogramEven(storage, bytes, input, counts, 257, 0, 256, n);
    };
    return time_cub(mixed<unsigned char>(n, values), Array<unsigned>(256), call);
}

double sort(int n) {
    auto call = [&](void* storage, size_t& bytes, unsigned* input, unsigned* output) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, input, output, n);
    };
    return time_cub(mixed<unsigned>(n, 1ull << 32), Array<unsigned>(n), call);
}

double exclusive_scan(int n) {
    return time_cub(n, [&](void* storage, size_t& bytes, int* input, int* output) {
        return cub::DeviceScan::ExclusiveSum(storage, bytes, input, output, n);
    });
}

double inclusive_scan(int n) {
    return time_cub(n, [&](void* storage, size_t& bytes, int* input, int* output) {
        return cub::DeviceScan::InclusiveSum(storage, bytes, input, output, n);
    });
}

double reduce(int n) {
    return time_cub(n, [&](void* storage, size_t& bytes, int* input, int* output) {
        return cub::DeviceReduce::Sum(storage, bytes, input, output, n);
    });
}

struct EqualsNext {
    const int* input;
    __device__ bool operator()(int i) const { return input[i] == input[i + 1]; }
};

double find_repeats(int n) {
    Array<int> count(1);
    return time_cub(n, [&](void* storage, size_t& bytes, int* input, int* output) {
        thrust::counting_iterator<int> indices(0);
        return cub::DeviceSelect::If(storage, bytes, indices, output, count.data().get(), n - 1,
                                     EqualsNext{input});
    });
}

void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

// Times `call(handle)`.
template <class Call>
double time_cublas(Call call) {
    cublasHandle_t handle;
    check(cublasCreate(&handle));
    double ms = median_ms([&] { check(call(handle)); });
    check(cublasDestroy(handle));
    return ms;
}

// cuBLAS writes the result over y, which moves the same 12 bytes an element.
double saxpy(int n) {
    const float alpha = 2;
    Array<float> x = digits<float>(n), y = digits<float>(n);
    return time_cublas([&](cublasHandle_t handle) {
        return cublasSaxpy(handle, n, &alpha, x.data().get(), 1, y.data().get(), 1);
    });
}

// cuBLAS stores a matrix column after column, so it sees each of ours transposed.
double transpose(int rows, int columns) {
    const float one = 1, zero = 0;
    Array<float> x = digits<float>(rows * columns), y = digits<float>(rows * columns);
    return time_cublas([&](cublasHandle_t handle) {
        return cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, &one, x.data().get(), columns, &zero,
                           y.data().get(), rows, y.data().get(), rows);
    });
}

// The sums and the product are floats, as ours are. CUBLAS_COMPUTE_32F does not allow tf32.
template <class T, cudaDataType TYPE>
double matmul(int m, int n, int k) {
    const float one = 1, zero = 0;
    Array<T> a = mixed<T>(m * k, 1 << 24, 0x1p-23, -1), b = mixed<T>(k * n, 1 << 24, 0x1p-23, -1);
    Array<float> c(m * n);
    return time_cublas([&](cublasHandle_t handle) {
        return cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.data().get(), TYPE, n, a.data().get(),
                            TYPE, k, &zero, c.data().get(), CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    });
}

// Times `call(input, map, output)`, where `map` is a random permutation.
template <class Call>
double time_permuting(int n, Call call) {
    Array<int> input = digits<int>(n), map(n), output(n);
    thrust::sequence(map.begin(), map.end());
    thrust::shuffle(map.begin(), map.end(), thrust::default_random_engine());
    return median_ms([&] { call(input.data().get(), map.data().get(), output.data().get()); });
}

double gather(int n) {
    return time_permuting(n, [&](int* input, int* map, int* output) {
        thrust::gather(thrust::cuda::par_nosync, map, map + n, input, output);
    });
}

double scatter(int n) {
    return time_permuting(n, [&](int* input, int* map, int* output) {
        thrust::scatter(thrust::cuda::par_nosync, input, input + n, map, output);
    });
}

// Has a function take its sizes from text such as `64x48`.
template <class... Sizes>
std::function<double(std::string)> by_sizes(double (*function)(Sizes...)) {
    return [=](std::string text) {
        std::istringstream sizes(text);
        auto next = [&] {
            if (!std::getline(sizes, text, 'x')) throw std::runtime_error("a size is missing");
            return std::stoi(text);
        };
        // Braces are worked out from left to right, where a call's arguments need not be.
        return std::apply(function, std::tuple<Sizes...>{Sizes(next())...});
    };
}

int main(int count, char** arguments) {
    const std::map<std::string, std::function<double(std::string)>> problems = {
        {"scan", by_sizes(exclusive_scan)},
        {"inclusive_scan", by_sizes(inclusive_scan)},
        {"find_repeats", by_sizes(find_repeats)},
        {"reduce", by_sizes(reduce)},
        {"saxpy", by_sizes(saxpy)},
        {"transpose", by_sizes(transpose)},
        {"gather", by_sizes(gather)},
        {"scatter", by_sizes(scatter)},
        {"histogram", by_sizes(histogram)},
        {"sort", by_sizes(sort)},
        {"matmul", by_sizes(matmul<float, CUDA_R_32F>)},
        {"matmul_half", by_sizes(matmul<__half, CUDA_R_16F>)},
    };
    try {
        if (count % 2 == 0) throw std::runtime_error("give the sizes after each problem");
        for (int i = 1; i < count; i += 2) {
            auto problem = problems.find(arguments[i]);
            if (problem == problems.end()) {
                throw std::runtime_error(std::string("no problem ") + arguments[i]);
            }
            std::printf("%.6f\n", problem->second(arguments[i + 1]));
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
}
