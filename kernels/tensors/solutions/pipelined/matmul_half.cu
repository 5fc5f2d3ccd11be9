// Matrix product of halves that fetches several steps ahead.
//
// In the swizzled rung the tensor cores stand idle while each step's tiles arrive. pipeline.cuh has the
// kernel, since the tuned solution falls back on it.

#include "../tuned/pipeline.cuh"

void launch_matmul_half(const half* a, const half* b, float* c, int m, int n, int k) {
    if (m > 0 && n > 0) launch_pipeline({a, m, k}, {b, k, n}, c);
}
