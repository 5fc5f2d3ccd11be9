// Cooperative groups. A finding inside one of their functions is blamed on its call.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

//@ launch synced<<<2, 64>>>(out=uninit:128)
//@ gives out: 63 62
__global__ void synced(int* out) {
    __shared__ int ranks[64];
    const auto block = cg::this_thread_block();
    ranks[block.thread_rank()] = block.thread_rank();
    block.sync();
    out[cg::this_grid().thread_rank()] = ranks[63 - block.thread_rank()];
}

//@ launch synced_apart<<<1, 64>>>()
__global__ void synced_apart() {
    if (threadIdx.x < 32) {
        cg::this_thread_block().sync();  //~ error[barrier] different barriers
    } else {
        cg::this_thread_block().sync();
    }
}

//@ launch tile_synced_for_a_block<<<1, 64>>>(out=uninit:64)
__global__ void tile_synced_for_a_block(int* out) {
    __shared__ int ranks[64];
    ranks[threadIdx.x] = threadIdx.x;  //~ error[race] another warp
    cg::tiled_partition<32>(cg::this_thread_block()).sync();
    out[threadIdx.x] = ranks[threadIdx.x | 32];
}

// Thrust compacts in place like this, and what is in its headers is for its makers to answer for.
//@ launch library_looks_back<<<2, 1>>>(data=iota:2, flags=0:2)
//@ gives data: 1
#line 1 "/toolkit/include/thrust/compact.h"
__global__ void library_looks_back(int* data, volatile int* flags) {
    const int value = data[blockIdx.x];
    flags[blockIdx.x] = 1 + value;
    if (blockIdx.x == 0) return;
    while (flags[0] == 0) {}
    data[0] = value;
}
