// Races within a block, beside kernels that look like them and are right.

//@ launch no_barrier<<<1, 64>>>(out=0:64)
__global__ void no_barrier(int* out) {
    __shared__ int data[64];
    data[threadIdx.x] = threadIdx.x;  //~ error[race] another warp
    out[threadIdx.x] = data[threadIdx.x ^ 32];
}

//@ launch with_barrier<<<100, 64>>>(out=0:6400)
//@ gives out: 32 33
__global__ void with_barrier(int* out) {
    __shared__ int data[64];
    data[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[blockIdx.x * 64 + threadIdx.x] = data[threadIdx.x ^ 32];
}

// The second batch holds the same values as the first, so the output is right by luck.
//@ launch no_barrier_between_batches<<<1, 64>>>(out=0:64)
__global__ void no_barrier_between_batches(int* out) {
    __shared__ int list[64];
    for (int batch = 0; batch < 2; batch++) {
        list[threadIdx.x] = 1;  //~ error[race] is overwritten while
        __syncthreads();
        for (int i = 0; i < 64; i++) out[threadIdx.x] += list[i];
    }
}

//@ launch neighbours_in_a_warp<<<1, 32>>>(out=0:32)
__global__ void neighbours_in_a_warp(int* out) {
    __shared__ int data[32];
    data[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = data[threadIdx.x ^ 1];  //~ error[race] another lane
}

//@ launch syncwarp_orders_a_warp<<<1, 64>>>(out=0:64)
//@ gives out: 1 0 3 2
__global__ void syncwarp_orders_a_warp(int* out) {
    __shared__ int data[64];
    data[threadIdx.x] = threadIdx.x;
    __syncwarp();
    out[threadIdx.x] = data[threadIdx.x ^ 1];
}

//@ launch syncwarp_orders_only_its_lanes<<<1, 32>>>(out=0:32)
__global__ void syncwarp_orders_only_its_lanes(int* out) {
    __shared__ int data[32];
    data[threadIdx.x] = threadIdx.x;
    __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
    out[threadIdx.x] = data[threadIdx.x ^ 1];
    out[threadIdx.x] += data[threadIdx.x ^ 16];  //~ error[race] another lane
}

//@ launch warp_synchronous<<<1, 32>>>(out=0:1)
//@ gives out: 32
__global__ void warp_synchronous(int* out) {
    __shared__ volatile int sums[32];
    sums[threadIdx.x] = 1;
    __syncthreads();
    for (int half = 16; half > 0; half /= 2)
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];  //~ warning[race] in step
    if (threadIdx.x == 0) *out = sums[0];
}

//@ launch volatile_is_no_barrier<<<1, 64>>>(out=0:64)
__global__ void volatile_is_no_barrier(int* out) {
    __shared__ volatile int data[64];
    data[threadIdx.x] = threadIdx.x;  //~ error[race] another warp
    out[threadIdx.x] = data[threadIdx.x ^ 32];
}

//@ launch many_writers<<<1, 32>>>(out=0:1)
__global__ void many_writers(int* out) {
    *out = threadIdx.x;  //~ error[race] may also be writing
}

//@ launch one_same_value<<<70, 96>>>(out=0:1)
//@ gives out: 7
__global__ void one_same_value(int* out) {
    __shared__ int limit;
    limit = 7;
    *out = limit;
}

//@ launch flag_read_too_early<<<1, 64>>>(out=0:64)
__global__ void flag_read_too_early(int* out) {
    __shared__ int found;
    if (threadIdx.x == 0) found = 0;
    __syncthreads();
    if (threadIdx.x < 8) found = 1;
    out[threadIdx.x] = found;  //~ error[race] `found`
}

//@ launch lost_updates<<<1, 32>>>(total=0:1)
__global__ void lost_updates(int* total) {
    *total += 1;  //~ error[race] no barrier can mend
}

//@ launch neighbouring_bytes<<<3, 1023>>>(out=0:768)
//@ gives out: 50462976
__global__ void neighbouring_bytes(unsigned char* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = i;
}

//@ launch byte_in_a_word<<<1, 2>>>(a=0:2)
__global__ void byte_in_a_word(int* a) {
    if (threadIdx.x == 0) a[0] = 0x01010101;
    __threadfence();
    if (threadIdx.x == 1) ((char*)a)[2] = 2;  //~ error[race]
}

//@ launch counter_cleared_without_a_barrier<<<1, 64>>>()
__global__ void counter_cleared_without_a_barrier() {
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    atomicAdd(&count, 1);  //~ error[race] `count`
}

//@ launch counter_read_without_a_barrier<<<1, 64>>>(count=0:1, out=0:1)
__global__ void counter_read_without_a_barrier(int* count, int* out) {
    if (threadIdx.x % 32 == 0) atomicAdd(count, 1);  //~ error[race]
    if (threadIdx.x == 0) *out = *count;
}

//@ launch histogram<<<8, 256>>>(in=iota:2048, bins=0:16)
//@ gives bins: 128 128 128
__global__ void histogram(const int* in, int* bins) {
    __shared__ int own[16];
    if (threadIdx.x < 16) own[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&own[in[blockIdx.x * 256 + threadIdx.x] % 16], 1);
    __syncthreads();
    if (threadIdx.x < 16) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

//@ launch flag_between_warps<<<2, 64>>>(out=0:2)
//@ gives out: 5 5
__global__ void flag_between_warps(int* out) {
    __shared__ int message;
    __shared__ volatile int ready;
    if (threadIdx.x == 0) ready = 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        while (!ready) {}
        __threadfence_block();
        out[blockIdx.x] = message;
    } else if (threadIdx.x == 40) {
        message = 5;
        __threadfence_block();
        ready = 1;
    }
}

//@ launch shift_in_place<<<1, 64>>>(a=iota:65)
__global__ void shift_in_place(int* a) {
    a[threadIdx.x] = a[threadIdx.x + 1];  //~ error[race]
}

//@ launch shift_in_place_with_barrier<<<1, 64>>>(a=iota:65)
//@ gives a: 1 2 3
__global__ void shift_in_place_with_barrier(int* a) {
    int next = a[threadIdx.x + 1];
    __syncthreads();
    a[threadIdx.x] = next;
}
