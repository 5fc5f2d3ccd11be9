// axpy, dot, scal, gemv and geam, in single and in double precision.
#include "matrix.h"

namespace gpulab::blas {
namespace {

template <class T>
double scalar(cublasHandle_t handle, const T* memory) {
    return fetch_scalar(handle, memory, type_of(memory));
}

// y = alpha x + y
template <class T>
void axpy(cublasHandle_t handle, int n, const T* alpha, const T* x, int x_step, T* y, int y_step) {
    if (n <= 0) return;
    Matrix sum = fetch(handle, vector(y, n, y_step));
    add(handle, sum, scalar(handle, alpha), vector(x, n, x_step));
    store(handle, sum, vector(y, n, y_step));
}

template <class T>
void dot(cublasHandle_t handle, int n, const T* x, int x_step, const T* y, int y_step, T* result) {
    Matrix sum(1, 1);
    if (n > 0) add_product(sum, 1, fetch(handle, vector(x, n, x_step)), fetch(handle, vector(y, n, y_step)));
    store_scalar(handle, sum.values[0], result, type_of(result));
}

// x = alpha x
template <class T>
void scal(cublasHandle_t handle, int n, const T* alpha, T* x, int step) {
    if (n <= 0 || step <= 0) return;
    Matrix scaled = fetch(handle, vector(x, n, step));
    double factor = scalar(handle, alpha);
    for (double& value : scaled.values) value *= factor;
    store(handle, scaled, vector(x, n, step));
}

// y = alpha op(A) x + beta y, where A is m by n before `operation`.
template <class T>
void gemv(cublasHandle_t handle, cublasOperation_t operation, int m, int n, const T* alpha, const T* a,
          int leading, const T* x, int x_step, const T* beta, T* y, int y_step) {
    int rows = operation == CUBLAS_OP_N ? m : n, columns = operation == CUBLAS_OP_N ? n : m;
    Operand left = matrix(a, type_of(a), operation, rows, columns, leading);
    require(x_step != 0 && y_step != 0);
    if (m == 0 || n == 0) return;
    Matrix sum(rows, 1);
    add(handle, sum, scalar(handle, beta), vector(y, rows, y_step));
    if (double factor = scalar(handle, alpha)) {
        add_product(sum, factor, fetch(handle, left, operation), fetch(handle, vector(x, columns, x_step)));
    }
    store(handle, sum, vector(y, rows, y_step));
}

// C = alpha op(A) + beta op(B)
template <class T>
void geam(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b, int m, int n, const T* alpha,
          const T* a, int a_leading, const T* beta, const T* b, int b_leading, T* c, int c_leading) {
    Operand result = matrix(c, type_of(c), CUBLAS_OP_N, m, n, c_leading);
    Matrix sum(m, n);
    add(handle, sum, scalar(handle, alpha), matrix(a, type_of(a), on_a, m, n, a_leading), on_a);
    add(handle, sum, scalar(handle, beta), matrix(b, type_of(b), on_b, m, n, b_leading), on_b);
    store(handle, sum, result);
}

}  // namespace
}  // namespace gpulab::blas

using namespace gpulab::blas;

#define ROUTINES(P, T)                                                                                     \
    cublasStatus_t cublas##P##axpy(cublasHandle_t h, int n, const T* alpha, const T* x, int incx, T* y,    \
                                   int incy) {                                                             \
        return attempt(h, [&] { axpy(h, n, alpha, x, incx, y, incy); });                                   \
    }                                                                                                      \
    cublasStatus_t cublas##P##dot(cublasHandle_t h, int n, const T* x, int incx, const T* y, int incy,     \
                                  T* result) {                                                             \
        return attempt(h, [&] { dot(h, n, x, incx, y, incy, result); });                                   \
    }                                                                                                      \
    cublasStatus_t cublas##P##scal(cublasHandle_t h, int n, const T* alpha, T* x, int incx) {              \
        return attempt(h, [&] { scal(h, n, alpha, x, incx); });                                            \
    }                                                                                                      \
    cublasStatus_t cublas##P##gemv(cublasHandle_t h, cublasOperation_t op, int m, int n, const T* alpha,   \
                                   const T* a, int lda, const T* x, int incx, const T* beta, T* y,         \
                                   int incy) {                                                             \
        return attempt(h, [&] { gemv(h, op, m, n, alpha, a, lda, x, incx, beta, y, incy); });              \
    }                                                                                                      \
    cublasStatus_t cublas##P##geam(cublasHandle_t h, cublasOperation_t opa, cublasOperation_t opb, int m,  \
                                   int n, const T* alpha, const T* a, int lda, const T* beta, const T* b,  \
                                   int ldb, T* c, int ldc) {                                               \
        return attempt(h, [&] { geam(h, opa, opb, m, n, alpha, a, lda, beta, b, ldb, c, ldc); });          \
    }
ROUTINES(S, float)
ROUTINES(D, double)
