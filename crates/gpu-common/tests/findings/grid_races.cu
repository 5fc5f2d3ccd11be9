// Races between blocks, beside the ways in which blocks may rightly communicate.

//@ launch barrier_taken_for_grid_wide<<<64, 64>>>(a=0:4096, out=0:4096)
__global__ void barrier_taken_for_grid_wide(int* a, int* out) {
    int i = blockIdx.x * 64 + threadIdx.x;
    a[i] = i;
    __syncthreads();
    if (i >= 64) out[i] = a[i - 64];  //~ error[race] another block
}

// Only the first and the last block meet, and they may well run on different cores.
//@ launch far_apart<<<200, 64>>>(a=iota:64, out=0:64)
__global__ void far_apart(int* a, int* out) {
    if (blockIdx.x == 0) out[threadIdx.x] = a[threadIdx.x];
    if (blockIdx.x == 199) a[threadIdx.x] = -1;  //~ error[race] overwritten while another block
}

//@ launch fill<<<64, 64>>>(a=uninit:4096)
//@ then reverse<<<64, 64>>>(a)
//@ gives a: 4095 4094
__global__ void fill(int* a) {
    a[blockIdx.x * 64 + threadIdx.x] = blockIdx.x * 64 + threadIdx.x;
}
__global__ void reverse(int* a) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i >= 2048) return;
    int other = a[4095 - i];
    a[4095 - i] = a[i];
    a[i] = other;
}

//@ launch last_block_sums<<<50, 64>>>(parts=uninit:50, done=0:1, out=0:1)
//@ gives out: 1225
//@ gives done: 0
__global__ void last_block_sums(int* parts, unsigned* done, int* out) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = blockIdx.x;
        __threadfence();
        is_last = atomicAdd(done, 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (is_last && threadIdx.x < gridDim.x) atomicAdd(out, parts[threadIdx.x]);
    if (is_last && threadIdx.x == 0) *done = 0;
}

//@ launch last_block_without_a_fence<<<50, 32>>>(parts=0:50, done=0:1, out=0:1)
__global__ void last_block_without_a_fence(int* parts, unsigned* done, int* out) {
    if (threadIdx.x != 0) return;
    parts[blockIdx.x] = blockIdx.x;
    if (atomicAdd(done, 1) == gridDim.x - 1) *out = parts[1];  //~ error[race] another block
}

//@ launch fence_too_narrow<<<2, 1>>>(data=0:1, flag=0:1, out=0:1)
__global__ void fence_too_narrow(int* data, volatile int* flag, int* out) {
    if (blockIdx.x == 0) {
        *data = 1;
        __threadfence_block();
        *flag = 1;
    } else {
        while (!*flag) {}
        *out = *data;  //~ error[race] `__threadfence`
    }
}

//@ launch written_after_the_fence<<<2, 1>>>(data=0:1, flag=0:1, out=0:1)
__global__ void written_after_the_fence(int* data, volatile int* flag, int* out) {
    if (blockIdx.x == 0) {
        __threadfence();
        *data = 1;
        *flag = 1;
    } else {
        while (!*flag) {}
        *out = *data;  //~ error[race]
    }
}

// Each block waits for the one after it, which has not started yet.
//@ launch chain_backwards<<<40, 64>>>(data=uninit:2560, flags=0:40)
//@ gives data: 40 40
__global__ void chain_backwards(int* data, int* flags) {
    int i = blockIdx.x * 64 + threadIdx.x, ready = blockIdx.x == 39;
    while (threadIdx.x == 0 && !ready) {
        asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(ready) : "l"(flags + blockIdx.x + 1) : "memory");
        __nanosleep(20);
    }
    __syncthreads();
    data[i] = 1 + (blockIdx.x == 39 ? 0 : data[i + 64]);
    __syncthreads();
    if (threadIdx.x == 0) asm volatile("st.release.gpu.b32 [%0], 1;" ::"l"(flags + blockIdx.x) : "memory");
}

//@ launch look_back<<<100, 32>>>(status=0:200, ticket=0:1, out=uninit:100)
//@ gives out: 0 1 3 6 10
__global__ void look_back(volatile unsigned long long* status, int* ticket, int* out) {
    const unsigned long long OWN = 1ull << 32, ALL = 2ull << 32;
    int tile = __shfl_sync(~0u, threadIdx.x == 0 ? atomicAdd(ticket, 1) : 0, 0), sum = tile;
    if (threadIdx.x == 0) status[tile] = OWN | tile;
    for (int other = tile - 1 - (int)threadIdx.x;; other -= 32) {
        unsigned long long word;
        do word = other < 0 ? ALL : status[other];
        while (__any_sync(~0u, word < OWN));
        unsigned complete = __ballot_sync(~0u, word >= ALL);
        int part = complete == 0 || threadIdx.x < __ffs(complete) ? (int)word : 0;
        for (int step = 16; step > 0; step /= 2) part += __shfl_xor_sync(~0u, part, step);
        sum += part;
        if (complete) break;
    }
    if (threadIdx.x == 0) status[tile] = ALL | sum, out[tile] = sum;
}

//@ launch grid_barrier<<<8, 64>>>(a=uninit:512, arrived=0:1, out=0:512)
//@ gives out: 511 510
__global__ void grid_barrier(int* a, int* arrived, int* out) {
    int i = blockIdx.x * 64 + threadIdx.x;
    a[i] = i;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < gridDim.x) {}
        __threadfence();
    }
    __syncthreads();
    out[i] = a[511 - i];
}

//@ launch lock<<<3, 64>>>(mutex=0:1, total=0:1)
//@ gives total: 192
__global__ void lock(int* mutex, int* total) {
    while (atomicCAS(mutex, 0, 1) != 0) {}
    __threadfence();
    *total += 1;
    __threadfence();
    atomicExch(mutex, 0);
}

//@ launch lock_without_fences<<<1, 64>>>(mutex=0:1, total=0:1)
//@ gives total: 64
__global__ void lock_without_fences(int* mutex, int* total) {
    while (atomicCAS(mutex, 0, 1) != 0) {}
    *total += 1;  //~ warning[race] lacks a fence
    atomicExch(mutex, 0);
}

//@ launch outside_the_lock<<<2, 1>>>(mutex=0:1, total=0:1)
__global__ void outside_the_lock(int* mutex, int* total) {
    while (atomicCAS(mutex, 0, 1) != 0) {}
    atomicExch(mutex, 0);
    *total += 1;  //~ error[race]
}

//@ launch compare_and_swap_loop<<<4, 32>>>(product=1:1)
//@ gives product: 256
__global__ void compare_and_swap_loop(int* product) {
    if (threadIdx.x >= 2) return;
    int old = *product, assumed;
    do old = atomicCAS(product, assumed = old, 2 * old);
    while (old != assumed);
}

//@ launch append<<<70, 64>>>(count=0:1, list=uninit:2240)
//@ gives count: 2240
__global__ void append(int* count, int* list) {
    if (threadIdx.x % 2) list[atomicAdd(count, 1)] = blockIdx.x;
}

// Every block reads what the first wrote, and knows of it only through those in between.
//@ launch long_chain<<<3000, 32>>>(values=uninit:3000, flags=0:3000)
//@ gives values: 1 2 3 4
__global__ void long_chain(int* values, volatile int* flags) {
    int block = blockIdx.x;
    if (threadIdx.x != 0) return;
    while (block > 0 && !flags[block - 1]) {}
    __threadfence();
    values[block] = block == 0 ? 1 : values[block - 1] + values[0];
    __threadfence();
    flags[block] = 1;
}

//@ launch lock_between_blocks_without_fences<<<2, 1>>>(mutex=0:1, total=0:1)
__global__ void lock_between_blocks_without_fences(int* mutex, int* total) {
    while (atomicCAS(mutex, 0, 1) != 0) {}
    *total += 1;  //~ error[race] are not fences
    atomicExch(mutex, 0);
}

//@ launch reader_without_a_fence<<<2, 1>>>(data=0:1, flag=0:1, out=0:1)
__global__ void reader_without_a_fence(int* data, volatile int* flag, int* out) {
    if (blockIdx.x == 0) {
        *data = 1;
        __threadfence();
        *flag = 1;
    } else {
        while (!*flag) {}
        *out = *data;  //~ warning[race] lacks a fence
    }
}

//@ launch ticket_lock<<<3, 2>>>(next=0:1, serving=0:1, total=0:1)
//@ gives total: 6
__global__ void ticket_lock(int* next, volatile int* serving, int* total) {
    int ticket = atomicAdd(next, 1);
    while (*serving != ticket) {}
    __threadfence();
    *total += 1;
    __threadfence();
    *serving = ticket + 1;
}

//@ launch block_scope_between_blocks<<<2, 32>>>(total=0:1, totals=0:2)
__global__ void block_scope_between_blocks(int* total, int* totals) {
    atomicAdd_block(&totals[blockIdx.x], 1);
    atomicAdd_block(total, 1);  //~ error[race] only within its block
}

//@ launch fence_beside_a_volatile_sum<<<4, 1>>>(total=0:1)
__global__ void fence_beside_a_volatile_sum(volatile int* total) {
    *total += 1;  //~ error[race] `atomicAdd`
    __threadfence();
}

// The first block happens to take the lock first, and so has nothing to acquire.
//@ launch first_holder_without_a_fence<<<2, 1>>>(mutex=0:1, total=0:1)
__global__ void first_holder_without_a_fence(int* mutex, int* total) {
    while (atomicCAS(mutex, 0, 1) != 0) {}
    if (blockIdx.x == 1) __threadfence();
    *total += 1;  //~ warning[race] lacks a fence
    __threadfence();
    atomicExch(mutex, 0);
}
