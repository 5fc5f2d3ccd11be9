// The tensor cores through <mma.h>: every shape and type, with each fragment's own registers.
#include <cuda_bf16.h>
#include <mma.h>

#include "factors.h"

using namespace nvcuda::wmma;
using bfloat = __nv_bfloat16;

// Wider than any tile, and a multiple of 16 bytes whatever the type.
constexpr u32 STRIDE = 48;

template <class Fragment>
__device__ void report_words(Probe& probe, const Fragment& fragment) {
    u32 words[sizeof fragment.x / 4];
    memcpy(words, fragment.x, sizeof words);
    for (u32 word : words) SAME(word);
}

// Fills a warp's own room with 32 lines, and gives the first.
template <class T>
__device__ T* filled(void* room, u32 seed) {
    T* tile = static_cast<T*>(room);
    __syncwarp();  // The last tile has been read.
    for (u32 line = 0; line < 32 * 4 / max(4, i32(sizeof(T))); line++) tile[line * STRIDE + lane()] = T(i32(small(seed + line)));
    __syncwarp();  // This one is whole.
    return tile;
}

template <i32 M, i32 N, i32 K, class Factor, class Sum, class OrderA, class OrderB>
__device__ void product(Probe& probe, layout_t order) {
    __shared__ __align__(32) float rooms[BLOCK / 32][32 * STRIDE];
    void* room = rooms[rank() / 32];
    fragment<matrix_a, M, N, K, Factor, OrderA> a;
    fragment<matrix_b, M, N, K, Factor, OrderB> b;
    fragment<accumulator, M, N, K, Sum> sums;
    using Stored = typename decltype(a)::storage_element_type;
    load_matrix_sync(a, filled<Stored>(room, 0), STRIDE);
    load_matrix_sync(b, filled<Stored>(room, 32), STRIDE);
    load_matrix_sync(sums, filled<Sum>(room, 64), STRIDE, order);
    mma_sync(sums, a, b, sums);
    report_words(probe, a); report_words(probe, b); report_words(probe, sums);

    Sum* tile = filled<Sum>(room, 96);
    store_matrix_sync(tile, sums, STRIDE, order == mem_row_major ? mem_col_major : mem_row_major);
    __syncwarp();  // The result is whole.
    float digest = 0;
    for (u32 line = 0; line < max(M, N); line++) digest += float(tile[line * STRIDE + lane()]) * (line + 1);
    SAME(digest);
}

KERNEL(wmma_halves) { product<16, 16, 16, half, float, row_major, col_major>(probe, mem_row_major); }
KERNEL(wmma_halves_turned) { product<16, 16, 16, half, float, col_major, row_major>(probe, mem_col_major); }
KERNEL(wmma_halves_tall) { product<32, 8, 16, half, float, row_major, row_major>(probe, mem_row_major); }
KERNEL(wmma_halves_wide) { product<8, 32, 16, half, float, col_major, col_major>(probe, mem_row_major); }
KERNEL(wmma_half_sums) { product<16, 16, 16, half, half, row_major, row_major>(probe, mem_row_major); }
KERNEL(wmma_half_sums_tall) { product<32, 8, 16, half, half, col_major, col_major>(probe, mem_col_major); }
KERNEL(wmma_half_sums_wide) { product<8, 32, 16, half, half, row_major, row_major>(probe, mem_col_major); }
KERNEL(wmma_brains) { product<16, 16, 16, bfloat, float, row_major, row_major>(probe, mem_row_major); }
KERNEL(wmma_brains_tall) { product<32, 8, 16, bfloat, float, col_major, col_major>(probe, mem_col_major); }
KERNEL(wmma_brains_wide) { product<8, 32, 16, bfloat, float, row_major, col_major>(probe, mem_row_major); }
KERNEL(wmma_bytes) { product<16, 16, 16, i8, i32, row_major, col_major>(probe, mem_row_major); }
KERNEL(wmma_bytes_tall) { product<32, 8, 16, i8, i32, col_major, row_major>(probe, mem_col_major); }
KERNEL(wmma_bytes_wide) { product<8, 32, 16, u8, i32, col_major, row_major>(probe, mem_row_major); }
KERNEL(wmma_tf32) { product<16, 16, 8, precision::tf32, float, row_major, col_major>(probe, mem_row_major); }
KERNEL(wmma_tf32_turned) { product<16, 16, 8, precision::tf32, float, col_major, row_major>(probe, mem_col_major); }
KERNEL(wmma_doubles) { product<8, 8, 4, double, double, row_major, col_major>(probe, mem_row_major); }

// Each warp reads 16 x 16 bytes of the inputs, and leaves 8 x 8 doubles in the scratch array.
KERNEL(wmma_in_global_memory) {
    const u32 warp = thread_id() / 32;
    fragment<matrix_a, 16, 16, 16, i8, row_major> bytes;
    load_matrix_sync(bytes, reinterpret_cast<const i8*>(all + 16 * warp), sizeof(Inputs));
    report_words(probe, bytes);
    fragment<accumulator, 8, 8, 4, double> sums;
    sums.x[0] = small(0), sums.x[1] = small(1);
    if (warp % 2 == 0) store_matrix_sync(reinterpret_cast<double*>(scratch + 32 * warp), sums, 8, mem_col_major);
}
