// Races that do no harm, and get a warning, each beside one that looks the same and does.

//@ launch search_one_level<<<4, 64>>>(levels=0:100, 3)
__global__ void search_one_level(int* levels, int level) {
    int neighbour = (blockIdx.x * 64 + threadIdx.x) / 3;
    if (levels[neighbour] == 0) levels[neighbour] = level + 1;  //~ warning[race] one value
}

//@ launch first_come_first_served<<<4, 1>>>(owners=0:2)
__global__ void first_come_first_served(int* owners) {
    if (owners[blockIdx.x / 2] == 0) owners[blockIdx.x / 2] = blockIdx.x + 1;  //~ error[race]
}

//@ launch spare_threads_read<<<2, 64>>>(a=iota:70, 70)
//@ gives a: 1 2
__global__ void spare_threads_read(int* a, int n) {
    int i = blockIdx.x * 64 + threadIdx.x, value = a[min(i, n - 1)];
    if (i < n) a[i] = value + 1;  //~ warning[race] never used
}

//@ launch spare_threads_use_what_they_read<<<2, 64>>>(a=iota:70, out=0:128, 70)
__global__ void spare_threads_use_what_they_read(int* a, int* out, int n) {
    int i = blockIdx.x * 64 + threadIdx.x, value = a[min(i, n - 1)];
    if (i < n) a[i] = value + 1;  //~ error[race]
    out[i] = value;
}

//@ launch spare_reads_wait_in_an_array<<<1, 32>>>(a=iota:40, 40)
__global__ void spare_reads_wait_in_an_array(int* a, int n) {
    int i = threadIdx.x, values[2];
    for (int k = 0; k < 2; k++) values[k] = a[min(i + 32 * k, n - 1)];
    for (int k = 0; k < 2; k++) {
        if (i + 32 * k < n) a[i + 32 * k] = values[k] + 1;  //~ warning[race] never used
    }
}

//@ launch spare_reads_come_out_of_an_array<<<1, 32>>>(a=iota:40, out=0:64, 40)
__global__ void spare_reads_come_out_of_an_array(int* a, int* out, int n) {
    int i = threadIdx.x, values[2];
    for (int k = 0; k < 2; k++) values[k] = a[min(i + 32 * k, n - 1)];
    for (int k = 0; k < 2; k++) {
        if (i + 32 * k < n) a[i + 32 * k] = values[k] + 1;  //~ error[race]
        out[i + 32 * k] = values[k];
    }
}

//@ launch peek_saves_an_atomic<<<2, 64>>>(best=0:1)
//@ gives best: 63
__global__ void peek_saves_an_atomic(int* best) {
    if (*best < (int)threadIdx.x) atomicMax(best, threadIdx.x);  //~ warning[race] saves an atomic
}

//@ launch volatile_peek<<<2, 64>>>(best=0:1)
//@ gives best: 63
__global__ void volatile_peek(int* best) {
    if (*(volatile int*)best < (int)threadIdx.x) atomicMax(best, threadIdx.x);
}

//@ launch peek_at_a_count<<<1, 64>>>(count=0:1)
__global__ void peek_at_a_count(int* count) {
    if (*count < 40) atomicAdd(count, 1);  //~ error[race]
}

//@ launch swap_that_never_retries<<<1, 64>>>(total=0:1)
__global__ void swap_that_never_retries(int* total) {
    int old = *total;
    atomicCAS(total, old, old + 1);  //~ error[race]
}

//@ launch shuffle_for_a_syncwarp<<<1, 32>>>(out=0:32)
__global__ void shuffle_for_a_syncwarp(int* out) {
    __shared__ int data[32];
    data[threadIdx.x] = threadIdx.x;
    int first = __shfl_sync(~0u, 5, 0);
    out[threadIdx.x] = data[threadIdx.x ^ 1] + first;  //~ warning[race] do not order memory
}

//@ launch unrolled_last_warp<<<1, 32>>>(out=0:1)
__global__ void unrolled_last_warp(int* out) {
    __shared__ volatile int sums[64];
    sums[threadIdx.x] = sums[threadIdx.x + 32] = 1;
    __syncthreads();
    sums[threadIdx.x] += sums[threadIdx.x + 16];  //~ warning[race] in step
    sums[threadIdx.x] += sums[threadIdx.x + 8];
    sums[threadIdx.x] += sums[threadIdx.x + 4];
    if (threadIdx.x == 0) *out = sums[0];
}
