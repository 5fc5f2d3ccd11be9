// Tensor cores. The factors are bytes, four to an `int`, so a tile of 16 x 16 takes 64 of them.
#include <mma.h>

using namespace nvcuda::wmma;
using Left = fragment<matrix_a, 16, 16, 16, signed char, row_major>;
using Right = fragment<matrix_b, 16, 16, 16, signed char, col_major>;
using Sums = fragment<accumulator, 16, 16, 16, int>;

__device__ Sums product(const Left& a, const signed char* right) {
    Right b;
    Sums sums;
    load_matrix_sync(b, right, 16);
    fill_fragment(sums, 0);
    mma_sync(sums, a, b, sums);
    return sums;
}

//@ launch whole<<<1, 32>>>(in=2:64, out=uninit:256)
//@ gives out: 16 16 16
__global__ void whole(const signed char* in, int* out) {
    Left a;
    load_matrix_sync(a, in, 16);
    store_matrix_sync(out, product(a, in), 16, mem_row_major);
}

//@ launch start_misaligned<<<1, 32>>>(in=2:128)
__global__ void start_misaligned(const signed char* in) {
    Left a;
    load_matrix_sync(a, in + 4, 16);  //~ error[misaligned] a line of a tile starts at byte 4 of `in`
}

//@ launch stride_misaligned<<<1, 32>>>(in=2:128)
__global__ void stride_misaligned(const signed char* in) {
    Left a;
    load_matrix_sync(a, in, 24);  //~ error[misaligned] its leading dimension must both be multiples of 16 bytes
}

//@ launch stride_overruns<<<1, 32>>>(in=2:64)
__global__ void stride_overruns(const signed char* in) {
    Left a;
    load_matrix_sync(a, in, 32);  //~ error[out-of-bounds] tile read of `in[64]`, past the end
}

//@ launch result_overruns<<<1, 32>>>(out=uninit:240)
__global__ void result_overruns(int* out) {
    Sums sums;
    fill_fragment(sums, 1);
    store_matrix_sync(out, sums, 16, mem_row_major);  //~ error[out-of-bounds] tile write of `out[240]`
}

//@ launch half_a_warp<<<1, 32>>>(in=2:64)
__global__ void half_a_warp(const signed char* in) {
    Left a;
    if (threadIdx.x < 16) load_matrix_sync(a, in, 16);  //~ error[barrier] only 16 reach it
}

//@ launch one_warp_of_two<<<1, 64>>>(in=2:64, out=uninit:256)
//@ gives out: 16 16 16
__global__ void one_warp_of_two(const signed char* in, int* out) {
    if (threadIdx.x < 32) return;
    Left a;
    load_matrix_sync(a, in, 16);
    store_matrix_sync(out, product(a, in), 16, mem_row_major);
}

//@ launch tile_without_a_barrier<<<1, 64>>>(in=2:64)
__global__ void tile_without_a_barrier(const int* in) {
    __shared__ __align__(32) int tile[64];
    if (threadIdx.x < 32) tile[threadIdx.x] = tile[32 + threadIdx.x] = in[threadIdx.x];
    Left a;
    load_matrix_sync(a, reinterpret_cast<signed char*>(tile), 16);  //~ error[race] is read while another warp
}

// Rows that were never written spoil only their own rows of the result.
//@ launch unwritten_rows_dropped<<<1, 32>>>(in=2:64, out=uninit:256)
//@ gives out: 16 16 16 16 16 16 16 16 16 16 16 16 16 16 16 16
__global__ void unwritten_rows_dropped(const signed char* in, int* out) {
    __shared__ __align__(32) signed char tile[256];
    if (threadIdx.x < 16) tile[threadIdx.x] = in[threadIdx.x];
    Left a;
    load_matrix_sync(a, tile, 16);
    store_matrix_sync(out, product(a, in), 16, mem_row_major);
}

//@ launch unwritten_rows_kept<<<1, 32>>>(in=2:64, out=uninit:256)
//@ gives out: 0
__global__ void unwritten_rows_kept(const signed char* in, int* out) {
    __shared__ __align__(32) signed char tile[256];
    if (threadIdx.x < 16) tile[16 + threadIdx.x] = in[threadIdx.x];
    Left a;
    load_matrix_sync(a, tile, 16);  //~ error[uninitialized] is read before anything is written to it
    store_matrix_sync(out, product(a, in), 16, mem_row_major);
}
