// The tensor cores' own instructions, in which it is known which lane holds which element.
//
// Everything is made of squares of 8 x 8. Lane l holds two neighbours of each: those in row l / 4, at
// columns 2 (l % 4) and the next. Two halves share a register. A whole warp must make each call.
#pragma once

#include <cuda_fp16.h>

#include "warp.cuh"

// 16 x 16 halves, as four squares: top left, bottom left, top right and bottom right.
struct Fragment {
    unsigned squares[4];
};

// 16 x 8 floats: this lane's pair in the top square, and its pair in the bottom one.
struct Sums {
    float at[2][2];
};

__device__ inline int row_in_square() { return lane_index() / 4; }
__device__ inline int column_in_square() { return lane_index() % 4 * 2; }

// Lanes 8 s to 8 s + 7 give the addresses of square s's rows, in shared memory. TURNED transposes each.
template <bool TURNED>
__device__ inline Fragment load_squares(const void* row) {
    unsigned address = __cvta_generic_to_shared(row), s0, s1, s2, s3;
    if (TURNED) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(s0), "=r"(s1), "=r"(s2), "=r"(s3) : "r"(address) : "memory");
    } else {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(s0), "=r"(s1), "=r"(s2), "=r"(s3) : "r"(address) : "memory");
    }
    return {s0, s1, s2, s3};
}

// Adds the product of `a` and 16 x 8 halves, which are given as two squares, each of them transposed.
__device__ inline void multiply_add(Sums& sums, const Fragment& a, unsigned top, unsigned bottom) {
    float(&c)[2][2] = sums.at;
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(c[0][0]), "+f"(c[0][1]), "+f"(c[1][0]), "+f"(c[1][1])
        : "r"(a.squares[0]), "r"(a.squares[1]), "r"(a.squares[2]), "r"(a.squares[3]), "r"(top), "r"(bottom));
#else
#pragma unroll
    for (int i = 0; i < 2; i++) {
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
            "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+f"(c[0][0]), "+f"(c[0][1]), "+f"(c[1][0]), "+f"(c[1][1])
            : "r"(a.squares[2 * i]), "r"(a.squares[2 * i + 1]), "r"(i == 0 ? top : bottom));
    }
#endif
}
