// Attention that fetches while it multiplies, in no more shared memory than before.
//
// In the registers rung the tensor cores stand idle while k and v arrive. overlap.cuh has the kernel, since
// the tuned solution falls back on it.

#include "../tuned/overlap.cuh"

void launch_attention(const half* q, const half* k, const half* v, half* out, int heads, int n) {
    if (heads > 0 && n > 0) launch_overlap(q, k, v, out, heads, n);
}
