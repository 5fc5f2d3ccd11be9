// Tells an editor of wmma. It only declares it: a compiler is given NVIDIA's header.
#pragma once

#include "cuda_fp16.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment {
    using element_type = T;
    static constexpr int num_elements = 8;  // for an accumulator of 16 x 16
    T x[num_elements];
};

template <class Fragment>
__device__ void fill_fragment(Fragment&, typename Fragment::element_type value);
template <class Fragment>
__device__ void load_matrix_sync(Fragment&, const typename Fragment::element_type* from, unsigned pitch);
template <class Sums>
__device__ void load_matrix_sync(Sums&, const typename Sums::element_type* from, unsigned pitch, layout_t);
template <class Sums>
__device__ void store_matrix_sync(typename Sums::element_type* to, const Sums&, unsigned pitch, layout_t);
template <class Sums, class A, class B>
__device__ void mma_sync(Sums& result, const A& a, const B& b, const Sums& added, bool saturates = false);

}  // namespace nvcuda::wmma
