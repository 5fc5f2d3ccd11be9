// Products that a warpgroup starts, and that the tensor cores then work on while it does something else.
//
// One `wgmma` multiplies 64 x 16 halves by 16 x 128 or 16 x 256, which it reads from shared memory itself.
// Each warp gets 16 rows of the sums, and its lanes hold them just as in mma.cuh.
#pragma once

#include "hopper_maps.cuh"
#include "mma.cuh"

namespace hopper {

// Where a factor lies in a row of panels. Addresses and distances count in units of 16 bytes.
struct Factor {
    unsigned long long descriptor;
    int panel_size;

    template <int ROWS>
    __device__ Factor(const Panel<ROWS>* panels) : panel_size(sizeof(*panels) / 16) {
        constexpr unsigned long long EIGHT_ROWS = sizeof(Panel<8>) / 16, SWIZZLED = 1;
        unsigned start = shared_address(panels) / 16 % (1 << 14);
        descriptor = start | panel_size << 16 | EIGHT_ROWS << 32 | SWIZZLED << 62;
    }

    // The 16 columns, or the 16 rows, from `first` on.
    __device__ unsigned long long columns(int first) const {
        return descriptor + first / PANEL_COLUMNS * panel_size + first % PANEL_COLUMNS * sizeof(half) / 16;
    }
    __device__ unsigned long long rows(int first) const {
        return descriptor + first * PANEL_COLUMNS * sizeof(half) / 16;
    }
};

// The instruction names each register of the sums.
#define FIRST_64 \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
    "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, " \
    "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
    "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define SECOND_64 \
    "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
    "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, " \
    "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, " \
    "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define SUMS_4(s) "+f"((s)->at[0][0]), "+f"((s)->at[0][1]), "+f"((s)->at[1][0]), "+f"((s)->at[1][1])
#define SUMS_16(s) SUMS_4(s), SUMS_4(s + 1), SUMS_4(s + 2), SUMS_4(s + 3)
#define SUMS_64(s) SUMS_16(s), SUMS_16(s + 4), SUMS_16(s + 8), SUMS_16(s + 12)

// Adds the product of 16 columns of `a` and 16 rows of `b`, from `first` on. It may replace the sums instead.
__device__ inline void start_product(Sums (&sums)[32], Factor a, Factor b, int first, bool replaces) {
    asm volatile("{ .reg .pred adds; setp.eq.b32 adds, %130, 0;"
                 "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16"
                 " {" FIRST_64 ", " SECOND_64 "}, %128, %129, adds, 1, 1, 0, 1; }"
                 : SUMS_64(sums), SUMS_64(sums + 16)
                 : "l"(a.columns(first)), "l"(b.rows(first)), "r"(int(replaces)));
}

// The same, with each warp's 16 x 16 of `a` in its registers. TURNED takes the transpose of `b`.
template <bool TURNED>
__device__ inline void start_product(Sums (&sums)[16], const Fragment& a, Factor b, int first, bool replaces) {
    asm volatile("{ .reg .pred adds; setp.eq.b32 adds, %69, 0;"
                 "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16"
                 " {" FIRST_64 "}, {%64, %65, %66, %67}, %68, adds, 1, 1, %70; }"
                 : SUMS_64(sums)
                 : "r"(a.squares[0]), "r"(a.squares[1]), "r"(a.squares[2]), "r"(a.squares[3]),
                   "l"(TURNED ? b.columns(first) : b.rows(first)), "r"(int(replaces)), "n"(int(!TURNED)));
}

// No instruction, but the compiler moves no use of these sums across it. It does not know that products
// go on changing them.
template <int COUNT>
__device__ inline void pin(Sums (&sums)[COUNT]) {
#pragma unroll
    for (int x = 0; x < COUNT; x++) asm volatile("" : SUMS_4(sums + x)::"memory");
}

// Calls `start(first)` for each 16 along a length, as one batch of products.
template <int LENGTH, class Start>
__device__ inline void start_batch(Start start) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");  // they see what was written to their registers
#pragma unroll
    for (int first = 0; first < LENGTH; first += 16) start(first);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all but the latest so many batches.
template <int RUNNING = 0>
__device__ inline void wait_for_batches() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(RUNNING) : "memory");
}

}  // namespace hopper
