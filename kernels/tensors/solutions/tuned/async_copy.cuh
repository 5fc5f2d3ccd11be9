// Copies from global to shared memory that pass through no register, and that a thread need not wait for.
//
// <cuda_pipeline.h> offers the same, but clang cannot read it. Before compute capability 8.0 they are plain copies.
#pragma once

#include "matrix.cuh"

__device__ inline void start_copy(Four& to, const float* from) {
#if __CUDA_ARCH__ >= 800
    unsigned address = __cvta_generic_to_shared(&to);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
#else
    to = *reinterpret_cast<const Four*>(from);
#endif
}

// The copies that this thread has started since the last call become one batch.
__device__ inline void end_batch() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;");
#endif
}

// Waits for all but the latest so many of this thread's batches.
template <int RUNNING>
__device__ inline void wait_for_batches() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(RUNNING));
#endif
}
