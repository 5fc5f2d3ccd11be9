// Copies matrices to and from the device on the handle's stream, and does their arithmetic.
#include "matrix.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace gpulab::blas {
namespace {

// Calls `visit` with a value of the C++ type that `type` names.
template <class Visit>
auto with_type(cudaDataType type, Visit visit) {
    switch (type) {
        case CUDA_R_16F: return visit(__half());
        case CUDA_R_16BF: return visit(__nv_bfloat16());
        case CUDA_R_32F: return visit(float());
        case CUDA_R_64F: return visit(double());
        case CUDA_R_8I: return visit(int8_t());
        case CUDA_R_32I: return visit(int32_t());
        default: throw gpulab_cublas_refuse("cuBLAS on complex or 8-bit floating-point numbers");
    }
}

// The 16-bit types convert to float, and not to double.
template <class T>
double widened(T value) {
    return std::conditional_t<sizeof(T) == 2, float, double>(value);
}

// It waits, since the host is about to use or free its side of the copy.
void copy(cublasHandle_t handle, void* to, size_t to_pitch, const void* from, size_t from_pitch,
          size_t width, size_t height) {
    check(copy_columns(to, to_pitch, from, from_pitch, width, height, handle->stream));
    check(cudaStreamSynchronize(handle->stream));
}

Matrix transposed(const Matrix& matrix) {
    Matrix result(matrix.columns, matrix.rows);
    for (size_t column = 0; column < matrix.columns; column++) {
        for (size_t row = 0; row < matrix.rows; row++) {
            result.values[row * result.rows + column] = matrix.values[column * matrix.rows + row];
        }
    }
    return result;
}

}  // namespace

cudaError_t copy_columns(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                         size_t height, cudaStream_t stream) {
    if (height == 1 || (to_pitch == width && from_pitch == width)) {
        return cudaMemcpyAsync(to, from, width * height, cudaMemcpyDefault, stream);
    }
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, cudaMemcpyDefault, stream);
}

Operand matrix(const void* memory, cudaDataType type, cublasOperation_t operation, int rows,
               int columns, int leading) {
    if (operation != CUBLAS_OP_N) std::swap(rows, columns);
    require(unsigned(operation) <= CUBLAS_OP_C && rows >= 0 && columns >= 0 && leading >= std::max(rows, 1));
    return {memory, type, rows, columns, leading};
}

size_t size_of(cudaDataType type) {
    return with_type(type, [](auto element) { return sizeof element; });
}

Matrix fetch(cublasHandle_t handle, Operand from, cublasOperation_t operation) {
    Matrix matrix(from.rows, from.columns);
    with_type(from.type, [&](auto element) {
        std::vector<decltype(element)> raw(matrix.values.size());
        if (raw.empty()) return;
        size_t width = matrix.rows * sizeof element, pitch = std::abs(from.leading) * sizeof element;
        // A vector with a step of 0 repeats its one element.
        copy(handle, raw.data(), width, from.memory, pitch, width, pitch ? matrix.columns : 1);
        if (pitch == 0) std::fill(raw.begin(), raw.end(), raw[0]);
        if (from.leading < 0) std::reverse(raw.begin(), raw.end());
        std::transform(raw.begin(), raw.end(), matrix.values.begin(), widened<decltype(element)>);
    });
    if (operation != CUBLAS_OP_N) return transposed(matrix);
    return matrix;
}

void store(cublasHandle_t handle, const Matrix& matrix, Operand to) {
    if (matrix.values.empty()) return;
    with_type(to.type, [&](auto element) {
        std::vector<decltype(element)> raw(matrix.values.begin(), matrix.values.end());
        if (to.leading < 0) std::reverse(raw.begin(), raw.end());
        size_t width = to.rows * sizeof element, pitch = std::abs(to.leading) * sizeof element;
        copy(handle, const_cast<void*>(to.memory), pitch, raw.data(), width, width, to.columns);
    });
}

double fetch_scalar(cublasHandle_t handle, const void* memory, cudaDataType type) {
    require(memory);
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
        return fetch(handle, {memory, type, 1, 1, 1}).values[0];
    }
    return with_type(type, [&](auto element) { return widened(*static_cast<const decltype(element)*>(memory)); });
}

void store_scalar(cublasHandle_t handle, double value, void* memory, cudaDataType type) {
    require(memory);
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
        Matrix one(1, 1);
        one.values[0] = value;
        return store(handle, one, {memory, type, 1, 1, 1});
    }
    with_type(type, [&](auto element) { *static_cast<decltype(element)*>(memory) = value; });
}

void add(cublasHandle_t handle, Matrix& sum, double factor, Operand operand, cublasOperation_t operation) {
    if (factor == 0) return;
    Matrix term = fetch(handle, operand, operation);
    for (size_t i = 0; i < sum.values.size(); i++) sum.values[i] += factor * term.values[i];
}

void add_product(Matrix& sum, double factor, const Matrix& a, const Matrix& b) {
    // A few columns of `a` at a time, so that they stay in the cache for every column of the sum.
    const size_t band = 32, depth = a.columns;
    for (size_t first = 0; first < depth; first += band) {
        for (size_t column = 0; column < sum.columns; column++) {
            double* to = sum.values.data() + column * sum.rows;
            for (size_t k = first; k < std::min(first + band, depth); k++) {
                const double* from = a.values.data() + k * a.rows;
                double weight = factor * b.values[column * depth + k];
                for (size_t row = 0; row < sum.rows; row++) to[row] += weight * from[row];
            }
        }
    }
}

}  // namespace gpulab::blas
