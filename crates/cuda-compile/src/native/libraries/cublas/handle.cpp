// cuBLAS's handle, its statuses, and the calls that only copy.
#include "../stand_in.h"
#include "matrix.h"

using namespace gpulab::blas;

cublasStatus_t gpulab_cublas_refuse(const char* name) {
    gpulab::refuse(name);
    return CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
    [[maybe_unused]] static bool announced = gpulab::announce(
        "cuBLAS is a stand-in that computes on the CPU. Its last digits may differ from a card's, "
        "and its times mean nothing.");
    if (!handle) return CUBLAS_STATUS_INVALID_VALUE;
    *handle = new cublasContext;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    return attempt(handle, [&] { delete handle; });
}

cublasStatus_t cublasGetVersion(cublasHandle_t, int* version) {
    if (!version) return CUBLAS_STATUS_INVALID_VALUE;
    *version = CUDART_VERSION * 10;
    return CUBLAS_STATUS_SUCCESS;
}

#define SETTING(Name, member)                                                               \
    cublasStatus_t cublasSet##Name(cublasHandle_t handle, decltype(handle->member) value) {  \
        return attempt(handle, [&] { handle->member = value; });                            \
    }                                                                                       \
    cublasStatus_t cublasGet##Name(cublasHandle_t handle, decltype(handle->member)* value) { \
        return attempt(handle, [&] { require(value), *value = handle->member; });           \
    }
SETTING(Stream, stream)
SETTING(PointerMode, pointer_mode)
SETTING(MathMode, math_mode)

const char* cublasGetStatusName(cublasStatus_t status) {
    switch (status) {
#define NAME(name) case CUBLAS_STATUS_##name: return "CUBLAS_STATUS_" #name;
        NAME(SUCCESS) NAME(NOT_INITIALIZED) NAME(ALLOC_FAILED) NAME(INVALID_VALUE)
        NAME(ARCH_MISMATCH) NAME(MAPPING_ERROR) NAME(EXECUTION_FAILED) NAME(INTERNAL_ERROR)
        NAME(NOT_SUPPORTED) NAME(LICENSE_ERROR)
    }
    return "an unknown cuBLAS status";
}

const char* cublasGetStatusString(cublasStatus_t status) { return cublasGetStatusName(status); }

// With no `stream` the copy is over when this returns.
static cublasStatus_t copy(int rows, int columns, size_t size, const void* from, int from_leading, void* to,
                           int to_leading, const cudaStream_t* stream) {
    if (rows < 0 || columns < 0 || int(size) <= 0 || from_leading <= 0 || to_leading <= 0) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    size_t width = rows * size, from_pitch = from_leading * size, to_pitch = to_leading * size;
    size_t height = columns;
    if (width == 0 || height == 0) return CUBLAS_STATUS_SUCCESS;
    cudaError_t error = copy_columns(to, to_pitch, from, from_pitch, width, height, stream ? *stream : nullptr);
    if (error == cudaSuccess && !stream) error = cudaStreamSynchronize(nullptr);
    return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

#define ENDS int size, const void* from, int from_leading, void* to, int to_leading
#define COPIES(Way)                                                                             \
    cublasStatus_t cublas##Way##Vector(int n, ENDS) {                                           \
        return copy(1, n, size, from, from_leading, to, to_leading, nullptr);                   \
    }                                                                                           \
    cublasStatus_t cublas##Way##VectorAsync(int n, ENDS, cudaStream_t stream) {                 \
        return copy(1, n, size, from, from_leading, to, to_leading, &stream);                   \
    }                                                                                           \
    cublasStatus_t cublas##Way##Matrix(int rows, int columns, ENDS) {                           \
        return copy(rows, columns, size, from, from_leading, to, to_leading, nullptr);          \
    }                                                                                           \
    cublasStatus_t cublas##Way##MatrixAsync(int rows, int columns, ENDS, cudaStream_t stream) { \
        return copy(rows, columns, size, from, from_leading, to, to_leading, &stream);          \
    }
COPIES(Set)
COPIES(Get)
