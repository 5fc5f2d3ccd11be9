// Tensor maps, with which one instruction copies a whole panel of a matrix into shared memory.
//
// A map gives the matrix's address and shape, and the panel's. The copy engine then works out every address,
// swizzles as half_tile.cuh does, and puts zeros for what lies outside. Maps are most often made by the driver's
// `cuTensorMapEncodeTiled`. A kernel makes these, so the host needs nothing but the runtime.
#pragma once

#include <cuda_fp16.h>

#include "hopper.cuh"

namespace hopper {

constexpr int PANEL_COLUMNS = 64;  // the swizzle is 128 bytes wide, and repeats every eight rows

template <int ROWS>
struct alignas(1024) Panel {
    half swizzled[ROWS][PANEL_COLUMNS];
};

// Matrices of one shape, one after another. A row must be a multiple of 16 bytes long.
struct Stack {
    const half* elements;
    int matrices, rows, columns;
};

struct alignas(128) TensorMap {
    unsigned opaque[WARP_LANES];

    // The copy engine has a cache of maps, which may hold an older one from this address.
    __device__ void acquire() const {
        asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(this) : "memory");
    }
};

#define REPLACE(field) "tensormap.replace.tile." #field ".shared::cta.b1024"

template <int AXIS>
__device__ inline void set_axis(unsigned map, int length, int panel_length) {
    asm volatile(REPLACE(global_dim) ".b32 [%0], %1, %2;"
                 REPLACE(box_dim) ".b32 [%0], %1, %3;"
                 REPLACE(element_stride) ".b32 [%0], %1, 1;"
                 ::"r"(map), "n"(AXIS), "r"(length), "r"(panel_length) : "memory");
}

__device__ inline void set_fields(unsigned map, Stack stack, int panel_rows) {
    size_t row_bytes = stack.columns * sizeof(half);
    asm volatile(REPLACE(global_address) ".b64 [%0], %1;"
                 REPLACE(rank) ".b32 [%0], 2;"  // the last of three axes
                 REPLACE(global_stride) ".b64 [%0], 0, %2;"
                 REPLACE(global_stride) ".b64 [%0], 1, %3;"
                 REPLACE(elemtype) ".b32 [%0], 6;"           // halves
                 REPLACE(interleave_layout) ".b32 [%0], 0;"  // none
                 REPLACE(swizzle_mode) ".b32 [%0], 3;"       // 128 bytes
                 REPLACE(fill_mode) ".b32 [%0], 0;"          // zeros
                 ::"r"(map), "l"(stack.elements), "l"(row_bytes), "l"(row_bytes * stack.rows) : "memory");
    set_axis<0>(map, stack.columns, PANEL_COLUMNS);
    set_axis<1>(map, stack.rows, panel_rows);
    set_axis<2>(map, stack.matrices, 1);
}

#undef REPLACE

// A whole warp calls it.
__device__ inline void make_map(TensorMap& map, Stack stack, int panel_rows) {
    __shared__ TensorMap draft;
    draft.opaque[lane_index()] = 0;
    __syncwarp();  // the draft is blank
    if (lane_index() == 0) set_fields(shared_address(&draft), stack, panel_rows);
    __syncwarp();  // it is complete
    asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
                 " [%0], [%1], 128;" ::"l"(&map), "r"(shared_address(&draft)) : "memory");
}

// One block, of one warp, owns one map.
__global__ void make_maps(TensorMap* maps, Stack first, Stack second, int panel_rows) {
    ON_HOPPER(make_map(maps[blockIdx.x], blockIdx.x == 0 ? first : second, panel_rows));
}

// Two maps in device memory, for the caller to free.
inline TensorMap* new_maps(Stack first, Stack second, int panel_rows) {
    TensorMap* maps;
    cudaMalloc(&maps, 2 * sizeof(TensorMap));
    make_maps<<<2, WARP_LANES>>>(maps, first, second, panel_rows);
    return maps;
}

// Host code cannot see what the kernels were compiled for. But only for Hopper does this one have a draft.
inline bool is_compiled_in() {
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, make_maps);
    return attributes.sharedSizeBytes > 0;
}

}  // namespace hopper
