// Asynchronous copies and `mbarrier`s, through PTX and through NVIDIA's headers.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "probe.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;

__device__ u32 shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// This block's part of the inputs, as 512 pieces of 16 bytes.
__device__ const uint4* pieces(const Inputs* all) { return reinterpret_cast<const uint4*>(all + block_rank() * BLOCK); }

__device__ u32 digest(uint4 piece) { return piece.x + 3 * piece.y + 5 * piece.z + 7 * piece.w; }

__device__ void await_phase(u64* barrier, u32 parity) {
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }"
                 : : "r"(shared(barrier)), "r"(parity) : "memory");
}

// Starts a barrier, for the threads and for the copy engine.
__device__ void start(u64* barrier, u32 arrivals) {
    if (rank() == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" : : "r"(shared(barrier)), "r"(arrivals) : "memory");
    __syncthreads();  // Nobody arrives before that.
}

KERNEL(copies_of_each_size) {
    __shared__ uint4 stage[3][BLOCK];
    for (u32 row = 0; row < 3; row++) stage[row][rank()] = {};
    const uint4* from = pieces(all) + rank();
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" : : "r"(shared(&stage[0][rank()])), "l"(from) : "memory");
    asm volatile("cp.async.ca.shared.global.L2::128B [%0+8], [%1+8], 8;" : : "r"(shared(&stage[1][rank()])), "l"(from) : "memory");
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(shared(&stage[2][rank()])), "l"(from) : "memory");
    asm volatile("cp.async.wait_all;" : : : "memory");
    __syncthreads();  // Every thread has awaited its own.
    for (u32 row = 0; row < 3; row++) SAME(digest(stage[row][BLOCK - 1 - rank()]));
}

KERNEL(copies_filled_with_zeros) {
    __shared__ uint4 stage[2][BLOCK];
    const uint4* from = pieces(all) + 4 * rank();
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" : : "r"(shared(&stage[0][rank()])), "l"(from), "r"(rank() % 17) : "memory");
    asm volatile("{ .reg .pred skip; setp.eq.u32 skip, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, skip; }"
                 : : "r"(shared(&stage[1][rank()])), "l"(from), "r"(rank() % 3) : "memory");
    asm volatile("cp.async.wait_all;" : : : "memory");
    SAME(digest(stage[0][rank()])); SAME(digest(stage[1][rank()]));
}

KERNEL(pipeline_primitives) {
    __shared__ uint4 stage[2][BLOCK];
    for (u32 step = 0; step <= 4; step++) {
        if (step < 4) __pipeline_memcpy_async(&stage[step % 2][rank()], pieces(all) + step * BLOCK + rank(), 16);
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();  // The stage before is whole.
        if (step > 0) SAME(digest(stage[(step - 1) % 2][rank() * 5 % BLOCK]));
        __syncthreads();  // It has been read before it is filled again.
    }
}

KERNEL(barrier_phases) {
    __shared__ u64 barrier;
    __shared__ u32 mail[BLOCK];
    start(&barrier, BLOCK);
    for (u32 round = 0; round < 3; round++) {
        mail[rank()] = in.i[round];
        u64 state;
        asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(shared(&barrier)) : "memory");
        asm volatile("{ .reg .pred done; again: mbarrier.test_wait.shared.b64 done, [%0], %1; @!done bra again; }"
                     : : "r"(shared(&barrier)), "l"(state) : "memory");
        SAME(mail[(rank() + 33) % BLOCK]);
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(shared(&barrier)) : "memory");
        await_phase(&barrier, 1);
    }
}

KERNEL(copies_that_arrive) {
    __shared__ u64 barrier;
    __shared__ uint4 stage[BLOCK];
    start(&barrier, BLOCK);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(shared(&stage[rank()])), "l"(pieces(all) + rank()) : "memory");
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" : : "r"(shared(&barrier)) : "memory");
    await_phase(&barrier, 0);
    SAME(digest(stage[BLOCK - 1 - rank()]));
}

KERNEL(bulk_copies) {
    __shared__ u64 barrier;
    __shared__ uint4 stage[200];
    start(&barrier, 1);
    u32 leads;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(leads));
    SAME(leads);
    if (leads && rank() < 32) {
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" : : "r"(shared(&barrier)), "n"(sizeof stage) : "memory");
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                     : : "r"(shared(stage)), "l"(pieces(all)), "n"(sizeof stage), "r"(shared(&barrier)) : "memory");
    }
    await_phase(&barrier, 0);
    SAME(digest(stage[rank() + 72]));
    if (rank() == 64) {
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 1008; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
                     : : "l"(scratch + block_rank() * BLOCK), "r"(shared(stage)) : "memory");
    }
}

KERNEL(barrier_objects) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ uint4 stage[BLOCK];
    const auto block = cg::this_thread_block();
    if (rank() == 0) init(&barrier, BLOCK);
    block.sync();  // Nobody arrives before that.
    cuda::memcpy_async(block, stage, pieces(all), cuda::aligned_size_t<16>(sizeof stage), barrier);
    barrier.arrive_and_wait();
    SAME(digest(stage[rank() * 3 % BLOCK]));
    barrier.arrive_and_wait();
    cuda::memcpy_async(block, &stage[0].x, &pieces(all)[BLOCK].y, sizeof stage, barrier);
    barrier.wait(barrier.arrive());
    SAME(digest(stage[rank() * 7 % BLOCK]));
}

KERNEL(pipeline_objects) {
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ uint4 stage[2][BLOCK];
    const auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (u32 step = 0, fetched = 0; step < 4; step++) {
        for (; fetched < min(step + 2, 4u); fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, stage[fetched % 2], pieces(all) + fetched * BLOCK, sizeof stage[0], pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        SAME(digest(stage[step % 2][rank() * 9 % BLOCK]));
        pipeline.consumer_release();
    }
}

KERNEL(copies_by_a_group) {
    __shared__ uint4 stage[300];
    const auto block = cg::this_thread_block();
    cg::memcpy_async(block, stage, pieces(all), sizeof stage);
    cg::wait(block);
    SAME(digest(stage[299 - 2 * rank()]));
}
