/* The part of cuBLAS that gpulab computes on the CPU. The numbers and signatures are cuBLAS's. */
#ifndef CUBLAS_API_H_ /* Programs test for this name before they use the types. */
#define CUBLAS_API_H_

#include "cuComplex.h"
#include "cuda_runtime_api.h"
#include "library_types.h"
#ifdef __cplusplus
#include "cuda_bf16.h"
#include "cuda_fp16.h"
extern "C" {
#endif

#include "gpulab/cublas_types.h"

#define GPULAB_BLAS(name, ...) cublasStatus_t cublas##name(cublasHandle_t, __VA_ARGS__)

cublasStatus_t cublasCreate(cublasHandle_t*);
cublasStatus_t cublasDestroy(cublasHandle_t);
GPULAB_BLAS(SetStream, cudaStream_t);
GPULAB_BLAS(GetStream, cudaStream_t*);
GPULAB_BLAS(SetPointerMode, cublasPointerMode_t);
GPULAB_BLAS(GetPointerMode, cublasPointerMode_t*);
GPULAB_BLAS(SetMathMode, cublasMath_t);
GPULAB_BLAS(GetMathMode, cublasMath_t*);
GPULAB_BLAS(GetVersion, int*);
const char* cublasGetStatusName(cublasStatus_t);
const char* cublasGetStatusString(cublasStatus_t);

/* Set copies to the device, and Get from it. `size` is the bytes of one element. */
#define GPULAB_COPIES(Way)                                                                        \
    cublasStatus_t cublas##Way##Vector(int n, int size, const void* from, int, void* to, int);    \
    cublasStatus_t cublas##Way##VectorAsync(int n, int size, const void* from, int, void* to,     \
                                            int, cudaStream_t);                                   \
    cublasStatus_t cublas##Way##Matrix(int rows, int columns, int size, const void* from, int,    \
                                       void* to, int);                                            \
    cublasStatus_t cublas##Way##MatrixAsync(int rows, int columns, int size, const void* from,    \
                                            int, void* to, int, cudaStream_t);
GPULAB_COPIES(Set)
GPULAB_COPIES(Get)

/* An unnamed int is the step of the vector before it, or the leading dimension of the matrix. */
#define GPULAB_REAL(P, T)                                                                         \
    GPULAB_BLAS(P##axpy, int n, const T* alpha, const T* x, int, T* y, int);                      \
    GPULAB_BLAS(P##dot, int n, const T* x, int, const T* y, int, T* result);                      \
    GPULAB_BLAS(P##scal, int n, const T* alpha, T* x, int);                                       \
    GPULAB_BLAS(P##gemv, cublasOperation_t, int m, int n, const T* alpha, const T* a, int,        \
                const T* x, int, const T* beta, T* y, int);                                       \
    GPULAB_BLAS(P##geam, cublasOperation_t, cublasOperation_t, int m, int n, const T* alpha,      \
                const T* a, int, const T* beta, const T* b, int, T* c, int);
GPULAB_REAL(S, float)
GPULAB_REAL(D, double)

#define GPULAB_GEMM(name, ...) \
    GPULAB_BLAS(name, cublasOperation_t, cublasOperation_t, int m, int n, int k, __VA_ARGS__)
#define GPULAB_GEMMS(P, T)                                                                        \
    GPULAB_GEMM(P##gemm, const T* alpha, const T* a, int, const T* b, int, const T* beta, T* c,   \
                int);                                                                             \
    GPULAB_GEMM(P##gemmBatched, const T* alpha, const T* const* a, int, const T* const* b, int,   \
                const T* beta, T* const* c, int, int count);                                      \
    GPULAB_GEMM(P##gemmStridedBatched, const T* alpha, const T* a, int, long long, const T* b,    \
                int, long long, const T* beta, T* c, int, long long, int count);
GPULAB_GEMMS(S, float)
GPULAB_GEMMS(D, double)
#ifdef __cplusplus
GPULAB_GEMMS(H, __half)
#endif

GPULAB_GEMM(SgemmEx, const float* alpha, const void* a, cudaDataType, int, const void* b,
            cudaDataType, int, const float* beta, void* c, cudaDataType, int);

#define GPULAB_MIXED_GEMMS(Compute)                                                               \
    GPULAB_GEMM(GemmEx, const void* alpha, const void* a, cudaDataType, int, const void* b,       \
                cudaDataType, int, const void* beta, void* c, cudaDataType, int, Compute,         \
                cublasGemmAlgo_t);                                                                \
    GPULAB_GEMM(GemmBatchedEx, const void* alpha, const void* const* a, cudaDataType, int,        \
                const void* const* b, cudaDataType, int, const void* beta, void* const* c,        \
                cudaDataType, int, int count, Compute, cublasGemmAlgo_t);                         \
    GPULAB_GEMM(GemmStridedBatchedEx, const void* alpha, const void* a, cudaDataType, int,        \
                long long, const void* b, cudaDataType, int, long long, const void* beta,         \
                void* c, cudaDataType, int, long long, int count, Compute, cublasGemmAlgo_t);
GPULAB_MIXED_GEMMS(cublasComputeType_t)

#include "gpulab/cublas_refusals.h"

#ifdef __cplusplus
}

/* Older programs give the precision of the sums as a type of data. */
extern "C++" {
GPULAB_MIXED_GEMMS(cudaDataType)
}
#endif

#define cublasCreate_v2 cublasCreate
#define cublasDestroy_v2 cublasDestroy
#define cublasSetStream_v2 cublasSetStream
#define cublasSgemm_v2 cublasSgemm
#define cublasDgemm_v2 cublasDgemm

#endif
