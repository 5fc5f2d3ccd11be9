// The gemm family: C = alpha op(A) op(B) + beta C, once or for each of a batch, in any real types.
#include "matrix.h"

namespace gpulab::blas {
namespace {

// One of A, B and C, for the whole of a batch.
struct Batch {
    const void* memory;
    cudaDataType type;
    int leading;
    // How many elements each matrix lies after the one before.
    long long stride = 0;
    // If set, `memory` is a list of pointers on the device, one to each matrix.
    bool is_list = false;

    const void* at(cublasHandle_t handle, int index) const {
        if (!is_list) return static_cast<const char*>(memory) + index * stride * (long long)size_of(type);
        const void* pointer;
        check(cudaMemcpyAsync(&pointer, static_cast<const void* const*>(memory) + index, sizeof pointer,
                              cudaMemcpyDefault, handle->stream));
        check(cudaStreamSynchronize(handle->stream));
        return pointer;
    }
};

Batch listed(const void* pointers, cudaDataType type, int leading) { return {pointers, type, leading, 0, true}; }

// The type of alpha and beta follows the precision that is asked for.
cudaDataType scalar_type(cudaDataType type) { return type; }
cudaDataType scalar_type(cublasComputeType_t precision) {
    switch (precision) {
        case CUBLAS_COMPUTE_16F: case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
        case CUBLAS_COMPUTE_64F: case CUBLAS_COMPUTE_64F_PEDANTIC: return CUDA_R_64F;
        case CUBLAS_COMPUTE_32I: case CUBLAS_COMPUTE_32I_PEDANTIC: return CUDA_R_32I;
        default: return CUDA_R_32F;
    }
}

cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b, int m, int n, int k,
                    const void* alpha, const void* beta, cudaDataType scalars, Batch a, Batch b, Batch c,
                    int count = 1) {
    return attempt(handle, [&] {
        require(count >= 0);
        for (int index = 0; index < count; index++) {
            Operand left = matrix(a.at(handle, index), a.type, on_a, m, k, a.leading);
            Operand right = matrix(b.at(handle, index), b.type, on_b, k, n, b.leading);
            Operand result = matrix(c.at(handle, index), c.type, CUBLAS_OP_N, m, n, c.leading);
            Matrix sum(m, n);
            add(handle, sum, fetch_scalar(handle, beta, scalars), result);
            if (double factor = fetch_scalar(handle, alpha, scalars)) {
                add_product(sum, factor, fetch(handle, left, on_a), fetch(handle, right, on_b));
            }
            store(handle, sum, result);
        }
    });
}

}  // namespace
}  // namespace gpulab::blas

using namespace gpulab::blas;

#define DEFINE(name, ...)                                                                             \
    cublasStatus_t cublas##name(cublasHandle_t h, cublasOperation_t opa, cublasOperation_t opb, int m, \
                                int n, int k, __VA_ARGS__)
#define GEMM(...) gemm(h, opa, opb, m, n, k, alpha, beta, __VA_ARGS__)

#define OF_ONE_TYPE(P, T, type)                                                                          \
    DEFINE(P##gemm, const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta, T* c,       \
           int ldc) {                                                                                    \
        return GEMM(type, {a, type, lda}, {b, type, ldb}, {c, type, ldc});                               \
    }                                                                                                    \
    DEFINE(P##gemmBatched, const T* alpha, const T* const* a, int lda, const T* const* b, int ldb,       \
           const T* beta, T* const* c, int ldc, int count) {                                             \
        return GEMM(type, listed(a, type, lda), listed(b, type, ldb), listed(c, type, ldc), count);      \
    }                                                                                                    \
    DEFINE(P##gemmStridedBatched, const T* alpha, const T* a, int lda, long long sa, const T* b,         \
           int ldb, long long sb, const T* beta, T* c, int ldc, long long sc, int count) {               \
        return GEMM(type, {a, type, lda, sa}, {b, type, ldb, sb}, {c, type, ldc, sc}, count);            \
    }
OF_ONE_TYPE(H, __half, CUDA_R_16F)
OF_ONE_TYPE(S, float, CUDA_R_32F)
OF_ONE_TYPE(D, double, CUDA_R_64F)

DEFINE(SgemmEx, const float* alpha, const void* a, cudaDataType ta, int lda, const void* b, cudaDataType tb,
       int ldb, const float* beta, void* c, cudaDataType tc, int ldc) {
    return GEMM(CUDA_R_32F, {a, ta, lda}, {b, tb, ldb}, {c, tc, ldc});
}

#define OF_MIXED_TYPES(Precision)                                                                        \
    DEFINE(GemmEx, const void* alpha, const void* a, cudaDataType ta, int lda, const void* b,            \
           cudaDataType tb, int ldb, const void* beta, void* c, cudaDataType tc, int ldc,                \
           Precision precision, cublasGemmAlgo_t) {                                                      \
        return GEMM(scalar_type(precision), {a, ta, lda}, {b, tb, ldb}, {c, tc, ldc});                   \
    }                                                                                                    \
    DEFINE(GemmBatchedEx, const void* alpha, const void* const* a, cudaDataType ta, int lda,             \
           const void* const* b, cudaDataType tb, int ldb, const void* beta, void* const* c,             \
           cudaDataType tc, int ldc, int count, Precision precision, cublasGemmAlgo_t) {                 \
        return GEMM(scalar_type(precision), listed(a, ta, lda), listed(b, tb, ldb), listed(c, tc, ldc),  \
                    count);                                                                              \
    }                                                                                                    \
    DEFINE(GemmStridedBatchedEx, const void* alpha, const void* a, cudaDataType ta, int lda,             \
           long long sa, const void* b, cudaDataType tb, int ldb, long long sb, const void* beta,        \
           void* c, cudaDataType tc, int ldc, long long sc, int count, Precision precision,              \
           cublasGemmAlgo_t) {                                                                           \
        return GEMM(scalar_type(precision), {a, ta, lda, sa}, {b, tb, ldb, sb}, {c, tc, ldc, sc}, count); \
    }
OF_MIXED_TYPES(cublasComputeType_t)
OF_MIXED_TYPES(cudaDataType)
