// Threads that wait for others in vain, beside divergent code that is right.

//@ launch two_barriers<<<1, 64>>>()
__global__ void two_barriers() {
    if (threadIdx.x < 32) {
        __syncthreads();  //~ error[barrier] different barriers
    } else {
        __syncthreads();
    }
}

//@ launch barrier_in_an_uneven_loop<<<1, 64>>>(out=0:64, 100)
__global__ void barrier_in_an_uneven_loop(int* out, int n) {
    for (int i = threadIdx.x; i < n; i += 64) __syncthreads();  //~ error[barrier] and 35 more wait here
    __syncthreads();
}

//@ launch one_helper_called_twice<<<1, 64>>>(out=0:64)
__global__ void one_helper_called_twice(int* out) {
    if (threadIdx.x < 32)
        out[threadIdx.x] = __syncthreads_count(1);  //~ error[barrier]
    else
        out[threadIdx.x] = __syncthreads_count(0);
}

//@ launch returned_threads_have_arrived<<<1, 100>>>(out=0:3)
//@ gives out: 20 1 0
__global__ void returned_threads_have_arrived(int* out) {
    if (threadIdx.x >= 40) return;  //~ warning[barrier] and 59 more leave here
    int odd = __syncthreads_count(threadIdx.x % 2);
    int all = __syncthreads_and(threadIdx.x < 40), any = __syncthreads_or(threadIdx.x >= 40);
    if (threadIdx.x == 0) out[0] = odd, out[1] = all, out[2] = any;
}

//@ launch mask_names_absent_lanes<<<1, 32>>>(out=0:32)
__global__ void mask_names_absent_lanes(int* out) {
    if (threadIdx.x < 16) out[threadIdx.x] = __shfl_sync(~0u, 1, 0);  //~ error[barrier] 0xffff0000
    __syncthreads();
}

//@ launch mask_names_the_lanes_present<<<1, 32>>>(out=0:32)
//@ gives out: 15 15
__global__ void mask_names_the_lanes_present(int* out) {
    unsigned mask = __ballot_sync(~0u, threadIdx.x < 16);
    if (threadIdx.x < 16) out[threadIdx.x] = __shfl_sync(mask, threadIdx.x, 15);
    __syncthreads();
}

//@ launch shuffle_from_both_arms<<<1, 32>>>(out=0:32)
//@ gives out: 101 200 103 202
__global__ void shuffle_from_both_arms(int* out) {
    if (threadIdx.x % 2)
        out[threadIdx.x] = __shfl_xor_sync(~0u, threadIdx.x + 100, 1);
    else
        out[threadIdx.x] = __shfl_xor_sync(~0u, threadIdx.x + 200, 1);
}

//@ launch named_barrier<<<1, 96>>>(out=0:32)
//@ gives out: 32 33
__global__ void named_barrier(int* out) {
    __shared__ int handed[32];
    if (threadIdx.x < 32) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        out[threadIdx.x] = handed[threadIdx.x];
    } else if (threadIdx.x < 64) {
        handed[threadIdx.x - 32] = threadIdx.x;
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    }
    __syncthreads();
}

//@ launch barrier_under_a_bounds_test<<<2, 64>>>(out=0:100, 100)
__global__ void barrier_under_a_bounds_test(int* out, int n) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i < n) {  //~ warning[barrier] thread (36,0,0) of block (1,0,0)
        __syncthreads();
        out[i] = 1;
    }
}

//@ launch whole_blocks_may_leave<<<4, 64>>>(out=0:256)
__global__ void whole_blocks_may_leave(int* out) {
    if (blockIdx.x % 2) return;
    for (unsigned round = 0; round < blockIdx.x; round++) __syncthreads();
    if (threadIdx.x >= 32) return;
    out[blockIdx.x * 64 + threadIdx.x] = 1;
}

//@ launch lane_outside_its_mask<<<1, 32>>>(out=0:32)
__global__ void lane_outside_its_mask(int* out) {
    out[threadIdx.x] = __ballot_sync(0x00ffffff, 1);  //~ error[barrier] lane 24
}

//@ launch masks_differ<<<1, 32>>>(out=0:32)
__global__ void masks_differ(int* out) {
    out[threadIdx.x] = __any_sync(threadIdx.x < 8 ? ~0u : ~0xffu, 1);  //~ error[barrier] same mask
}

//@ launch widths<<<1, 32>>>(out=0:32)
__global__ void widths(int* out) {
    int sum = __shfl_up_sync(~0u, 1, 1, 8) + __shfl_xor_sync(0xffu << (threadIdx.x & 24), 1, 1, 2);
        asm volatile("shfl.sync.down.b32 %0, %0, 1, -225, -1;" : "+r"(sum));  // as CUB does in a warp with no data
    sum += __shfl_sync(~0u, 1, 0, 64);  //~ warning[barrier] width is 64
    out[threadIdx.x] = sum + __shfl_sync(~0u, 1, 0, 10);  //~ error[barrier] width is 10
}
