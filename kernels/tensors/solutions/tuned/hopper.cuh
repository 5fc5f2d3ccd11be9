// What every kernel for Hopper starts from: a guard for its instructions, and a block that splits in two.
//
// Hopper's copies and products both run by themselves once they are started. So one thread, the loader,
// starts all of a block's copies, while two warpgroups of four warps start products and never fetch.
// The simulator runs none of this, so each such kernel has a portable one beside it.
#pragma once

#include "warp.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define ON_HOPPER(...) __VA_ARGS__
#else
#define ON_HOPPER(...)
#endif

namespace hopper {

constexpr int GROUP_THREADS = 4 * WARP_LANES;
constexpr int GROUPS = 2;  // that multiply; the loader is in one more
constexpr int THREADS = (GROUPS + 1) * GROUP_THREADS;

__device__ inline unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// The shuffle shows the compiler that a whole warp agrees, so the number is kept once and not 32 times.
__device__ inline int group_index() { return __shfl_sync(EVERY_LANE, threadIdx.x / GROUP_THREADS, 0); }

// The loader calls `prepare()` and then `load()`, and the warpgroups call `multiply()`. An even share of
// the registers is too little for their sums, so the loader's group gives up most of its own.
template <class Prepare, class Load, class Multiply>
__device__ inline void take_roles(Prepare prepare, Load load, Multiply multiply) {
    bool is_loader = threadIdx.x == GROUPS * GROUP_THREADS;
    if (is_loader) prepare();
    // No block of a cluster goes on until all of them are prepared.
    asm volatile("fence.mbarrier_init.release.cluster;"
                 "barrier.cluster.arrive.aligned;"
                 "barrier.cluster.wait.aligned;" ::: "memory");
    if (group_index() == GROUPS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
        if (is_loader) load();
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
        multiply();
    }
}

// How many workers to launch for so many jobs, if each is `blocks` blocks that have an SM apiece. A worker
// stays for job after job, and loads for the next while it stores the last. More than it takes to finish in
// the fewest rounds would only compete for memory.
inline int workers_for(int jobs, int blocks) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    int most = sms / blocks, rounds = (jobs + most - 1) / most;
    return (jobs + rounds - 1) / rounds;
}

}  // namespace hopper
