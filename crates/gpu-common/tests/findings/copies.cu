// Asynchronous copies: shared memory may be used only once its copy is known to have arrived.

__device__ unsigned shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }
#define COPY(to, from) asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" : : "r"(shared(to)), "l"(from) : "memory")
#define COMMIT() asm volatile("cp.async.commit_group;")
#define AWAIT(left) asm volatile("cp.async.wait_group " #left ";" : : : "memory")

//@ launch awaited<<<2, 64>>>(in=iota:128, out=uninit:128)
//@ gives out: 63 62 61
__global__ void awaited(const int* in, int* out) {
    __shared__ int tile[64];
    const int i = blockIdx.x * 64 + threadIdx.x;
    COPY(&tile[threadIdx.x], &in[i]);
    COMMIT();
    AWAIT(0);
    __syncthreads();
    out[i] = tile[63 - threadIdx.x];
}

//@ launch never_awaited<<<1, 64>>>(in=iota:64, out=uninit:64)
__global__ void never_awaited(const int* in, int* out) {
    __shared__ int tile[64];
    COPY(&tile[threadIdx.x], &in[threadIdx.x]);
    COMMIT();
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x];  //~ error[race] `tile[0]` is read while an asynchronous copy into it may still be in flight
}

//@ launch never_committed<<<1, 64>>>(in=iota:64, out=uninit:64)
__global__ void never_committed(const int* in, int* out) {
    __shared__ int tile[64];
    COPY(&tile[threadIdx.x], &in[threadIdx.x]);
    AWAIT(0);
    out[threadIdx.x] = tile[threadIdx.x];  //~ error[race] has not been awaited
}

//@ launch barrier_before_the_wait<<<1, 64>>>(in=iota:64, out=uninit:64)
__global__ void barrier_before_the_wait(const int* in, int* out) {
    __shared__ int tile[64];
    COPY(&tile[threadIdx.x], &in[threadIdx.x]);
    COMMIT();
    __syncthreads();
    AWAIT(0);
    out[threadIdx.x] = tile[threadIdx.x ^ 1];  //~ error[race] no barrier after the wait
}

//@ launch two_stages<<<1, 32>>>(in=iota:64, out=uninit:32)
__global__ void two_stages(const int* in, int* out) {
    __shared__ int first[32], second[32];
    COPY(&first[threadIdx.x], &in[threadIdx.x]);
    COMMIT();
    COPY(&second[threadIdx.x], &in[32 + threadIdx.x]);
    COMMIT();
    AWAIT(1);
    __syncwarp();
    out[threadIdx.x] = first[31 - threadIdx.x];
    out[threadIdx.x] += second[threadIdx.x];  //~ error[race] `second[0]` is read while
}

//@ launch overwritten_in_flight<<<1, 32>>>(in=iota:32)
__global__ void overwritten_in_flight(const int* in) {
    __shared__ int tile[32];
    COPY(&tile[threadIdx.x], &in[threadIdx.x]);
    tile[threadIdx.x] = 0;  //~ error[race] `tile[0]` is overwritten while an asynchronous copy
}

//@ launch copied_past_the_end<<<1, 32>>>(in=iota:31)
__global__ void copied_past_the_end(const int* in) {
    __shared__ int tile[32];
    COPY(&tile[threadIdx.x], &in[threadIdx.x]);  //~ error[out-of-bounds] asynchronous read of `in[31]`
}

#define BULK_COPY(to, from, bytes, barrier)                                                                    \
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%3], %2;"                                           \
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"     \
                 : : "r"(shared(to)), "l"(from), "r"(bytes), "r"(shared(barrier)) : "memory")

__device__ void start(long long* barrier) {
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" : : "r"(shared(barrier)) : "memory");
    __syncthreads();
}

__device__ void await_first_phase(long long* barrier) {
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], 0; @!done bra again; }"
                 : : "r"(shared(barrier)) : "memory");
}

//@ launch bulk_awaited<<<1, 64>>>(in=iota:200, out=uninit:64)
//@ gives out: 199 198
__global__ void bulk_awaited(const int* in, int* out) {
    __shared__ __align__(16) int tile[200];
    __shared__ long long barrier;
    start(&barrier);
    if (threadIdx.x == 63) BULK_COPY(tile, in, 800, &barrier);
    await_first_phase(&barrier);
    out[threadIdx.x] = tile[199 - threadIdx.x];
}

//@ launch bulk_behind_a_plain_barrier<<<1, 64>>>(in=iota:200, out=uninit:64)
__global__ void bulk_behind_a_plain_barrier(const int* in, int* out) {
    __shared__ __align__(16) int tile[200];
    __shared__ long long barrier;
    start(&barrier);
    if (threadIdx.x == 0) BULK_COPY(tile, in, 800, &barrier);
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x];  //~ error[race] has not been awaited
}

//@ launch bulk_awaited_by_one<<<1, 64>>>(in=iota:200, out=uninit:64)
__global__ void bulk_awaited_by_one(const int* in, int* out) {
    __shared__ __align__(16) int tile[200];
    __shared__ long long barrier;
    start(&barrier);
    if (threadIdx.x == 0) BULK_COPY(tile, in, 800, &barrier);
    __syncthreads();
    if (threadIdx.x == 0) await_first_phase(&barrier);
    out[threadIdx.x] = tile[threadIdx.x];  //~ error[race] only another thread has awaited
}

#define COPY_OUT(to, from, then)                                                                               \
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256; cp.async.bulk.commit_group;" then \
                 : : "l"(to), "r"(shared(from)) : "memory")

__device__ void write_back(int* tile, int* out) {
    tile[threadIdx.x] = threadIdx.x;
    asm volatile("fence.proxy.async;" : : : "memory");
    __syncthreads();
    if (threadIdx.x == 0) COPY_OUT(out, tile, "");
}

//@ launch source_reused_after_the_wait<<<1, 64>>>(out=uninit:64)
//@ gives out: 0 1 2
__global__ void source_reused_after_the_wait(int* out) {
    __shared__ __align__(16) int tile[64];
    write_back(tile, out);
    if (threadIdx.x == 0) asm volatile("cp.async.bulk.wait_group.read 0;" : : : "memory");
    __syncthreads();
    tile[threadIdx.x] = 0;
}

//@ launch source_reused_too_soon<<<1, 64>>>(out=uninit:64)
__global__ void source_reused_too_soon(int* out) {
    __shared__ __align__(16) int tile[64];
    write_back(tile, out);
    __syncthreads();
    tile[threadIdx.x] = 0;  //~ error[race] an asynchronous copy out of it
}

#define WRITE_BACK(to, from) COPY_OUT(to, from, "cp.async.bulk.wait_group 0;")

//@ launch never_fenced<<<1, 64>>>(out=uninit:64)
__global__ void never_fenced(int* out) {
    __shared__ __align__(16) int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) WRITE_BACK(out, tile);  //~ warning[race] an old value of `tile[0]`, as no proxy fence
}

//@ launch fenced_by_one_before_the_barrier<<<1, 64>>>(out=uninit:64)
__global__ void fenced_by_one_before_the_barrier(int* out) {
    __shared__ __align__(16) int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    if (threadIdx.x == 0) asm volatile("fence.proxy.async;" : : : "memory");
    __syncthreads();
    if (threadIdx.x == 0) WRITE_BACK(out, tile);  //~ warning[race] an old value of `tile[32]`
}

//@ launch fenced_for_global_memory<<<1, 64>>>(out=uninit:64)
__global__ void fenced_for_global_memory(int* out) {
    __shared__ __align__(16) int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    asm volatile("fence.proxy.async.global;" : : : "memory");
    __syncthreads();
    if (threadIdx.x == 0) WRITE_BACK(out, tile);  //~ warning[race] as no proxy fence
}

//@ launch fenced_by_one_after_the_barrier<<<1, 64>>>(out=uninit:64)
//@ gives out: 0 1 2
__global__ void fenced_by_one_after_the_barrier(int* out) {
    __shared__ __align__(16) int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x != 0) return;
    asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
    WRITE_BACK(out, tile);
}

//@ launch copied_in_and_out<<<1, 64>>>(in=iota:64, out=uninit:64)
//@ gives out: 0 1 2
__global__ void copied_in_and_out(const int* in, int* out) {
    __shared__ __align__(16) int tile[64];
    __shared__ long long barrier;
    start(&barrier);
    if (threadIdx.x != 0) return;
    BULK_COPY(tile, in, 256, &barrier);
    await_first_phase(&barrier);
    WRITE_BACK(out, tile);
}

//@ launch bulk_of_a_ragged_size<<<1, 32>>>(in=iota:200)
__global__ void bulk_of_a_ragged_size(const int* in) {
    __shared__ __align__(16) int tile[200];
    __shared__ long long barrier;
    start(&barrier);
    if (threadIdx.x == 0) BULK_COPY(tile, in, 100, &barrier);  //~ error[misaligned] 100 bytes, which is not a multiple of 16
}
