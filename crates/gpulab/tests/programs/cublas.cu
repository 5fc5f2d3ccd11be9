// Each routine of cuBLAS that has a stand-in, on small whole numbers, so that every sum is exact.
#include <cublas_v2.h>

#include <cstdio>
#include <vector>

const int length = 24;
cublasHandle_t blas;
cudaStream_t stream;

// An array on the device, of the numbers from -3 to 3 in an order that `step` picks.
template <class T>
struct Array {
    T* memory;

    explicit Array(int step) {
        std::vector<T> values;
        for (int i = 0; i < length; i++) values.push_back(float(i * step % 7 - 3));
        cudaMalloc(&memory, length * sizeof(T));
        cublasSetVector(length, sizeof(T), values.data(), 1, memory, 1);
    }
    ~Array() { cudaFree(memory); }
    operator T*() const { return memory; }

    void show(const char* name, cublasStatus_t status) const {
        T values[length];
        cudaStreamSynchronize(stream);
        cublasGetMatrix(4, length / 4, sizeof(T), memory, 4, values, 4);
        printf("%s, status %d:", name, status);
        for (T value : values) printf(" %d", int(float(value)));
        printf("\n");
    }
};

int main() {
    cublasCreate(&blas);
    cudaStreamCreate(&stream);
    cublasSetStream(blas, stream);
    const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
    const float two = 2, one = 1, zero = 0;
    Array<float> a(1), b(2), c(3);

    c.show("axpy", cublasSaxpy(blas, 5, &two, a, -2, c, 3));
    c.show("scal", cublasSscal(blas, 4, &two, c, 2));
    float dot;
    cublasSdot(blas, 8, a, 1, b, 3, &dot);
    printf("dot: %g\n", dot);
    c.show("gemv", cublasSgemv(blas, T, 3, 4, &two, a, 5, b, 2, &one, c, -1));
    c.show("geam", cublasSgeam(blas, T, N, 3, 4, &two, a, 5, &one, b, 3, c, 6));
    c.show("gemm", cublasSgemm(blas, N, T, 3, 4, 2, &two, a, 4, b, 5, &one, c, 5));
    c.show("strided", cublasSgemmStridedBatched(blas, T, N, 2, 2, 3, &one, a, 3, 6, b, 3, 0, &zero, c, 2, 5, 3));

    float* pointers[] = {a, a + 7, b + 3, b, c + 12, c};
    float** list;
    cudaMalloc(&list, sizeof pointers);
    cudaMemcpy(list, pointers, sizeof pointers, cudaMemcpyHostToDevice);
    c.show("batched", cublasSgemmBatched(blas, N, N, 2, 3, 2, &two, list, 2, list + 2, 2, &one, list + 4, 2, 2));
    cudaFree(list);

    Array<double> x(4), y(5);
    const double three = 3;
    y.show("double", cublasDgemm(blas, T, T, 2, 2, 4, &three, x, 4, x, 2, &three, y, 3));
    Array<__half> p(1), q(5), r(2);
    const __half half_two = 2.0f;
    r.show("half", cublasHgemm(blas, N, N, 4, 4, 4, &half_two, p, 4, q, 4, &half_two, r, 4));
    c.show("mixed", cublasGemmEx(blas, N, T, 4, 4, 4, &one, p, CUDA_R_16F, 4, q, CUDA_R_16F, 4, &zero, c,
                                 CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));

    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
    c.show("dot, to the device", cublasSdot(blas, length, a, 1, b, 1, c + 1));
    c.show("scal, from the device", cublasSscal(blas, 3, a, c, 1));
    cublasDestroy(blas);
    cudaStreamDestroy(stream);
}
