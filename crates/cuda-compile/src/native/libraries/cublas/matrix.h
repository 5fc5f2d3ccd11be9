// Brings cuBLAS's operands to the host as matrices of doubles, and takes its results back.
//
// Every routine fetches, computes and stores. Any failure on the way is thrown as its status.
#pragma once

#include <cublas_v2.h>

#include <new>
#include <vector>

struct cublasContext {
    cudaStream_t stream = nullptr;
    cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
    cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
};

namespace gpulab::blas {

// Column by column, with no gaps.
struct Matrix {
    Matrix(size_t rows, size_t columns) : rows(rows), columns(columns), values(rows * columns) {}

    size_t rows, columns;
    std::vector<double> values;
};

// A matrix in the caller's memory, whose columns start `leading` elements apart. A vector is one
// row, and so its step is `leading`, which is negative if it is stored last element first.
struct Operand {
    const void* memory;
    cudaDataType type;
    int rows, columns, leading;
};

inline cudaDataType type_of(const __half*) { return CUDA_R_16F; }
inline cudaDataType type_of(const float*) { return CUDA_R_32F; }
inline cudaDataType type_of(const double*) { return CUDA_R_64F; }

template <class T>
Operand vector(const T* memory, int length, int step) {
    return {memory, type_of(memory), 1, length, step};
}

// The operand that is `rows` by `columns` once `operation` has been applied to it.
Operand matrix(const void* memory, cudaDataType type, cublasOperation_t operation, int rows,
               int columns, int leading);

// Queues a copy of `height` columns of `width` bytes: in one piece, if neither side has gaps.
cudaError_t copy_columns(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                         size_t height, cudaStream_t stream);

size_t size_of(cudaDataType type);
Matrix fetch(cublasHandle_t handle, Operand from, cublasOperation_t operation = CUBLAS_OP_N);
void store(cublasHandle_t handle, const Matrix& values, Operand to);

// A scalar is on the host or on the device, as the handle's pointer mode says.
double fetch_scalar(cublasHandle_t handle, const void* memory, cudaDataType type);
void store_scalar(cublasHandle_t handle, double value, void* memory, cudaDataType type);

// Adds `factor` times an operand to `sum`. With a factor of 0 the operand is not read, as in BLAS.
void add(cublasHandle_t handle, Matrix& sum, double factor, Operand operand,
         cublasOperation_t operation = CUBLAS_OP_N);

// Adds `factor` times the product of `a` and `b` to `sum`.
void add_product(Matrix& sum, double factor, const Matrix& a, const Matrix& b);

inline void require(bool is_valid) {
    if (!is_valid) throw CUBLAS_STATUS_INVALID_VALUE;
}

inline void check(cudaError_t error) {
    if (error != cudaSuccess) throw CUBLAS_STATUS_EXECUTION_FAILED;
}

template <class Work>
cublasStatus_t attempt(cublasHandle_t handle, Work work) {
    if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
    try {
        work();
        return CUBLAS_STATUS_SUCCESS;
    } catch (cublasStatus_t status) {
        return status;
    } catch (const std::exception&) {
        return CUBLAS_STATUS_ALLOC_FAILED;
    }
}

}  // namespace gpulab::blas
