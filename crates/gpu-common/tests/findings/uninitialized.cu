// Values that nothing wrote: harmless until they reach an output, an address or a branch.

//@ launch counter_never_cleared<<<1, 32>>>(count=uninit:1, list=0:32)
__global__ void counter_never_cleared(int* count, int* list) {
    list[atomicAdd(count, 1) & 31] = 1;  //~ error[uninitialized] used in an address
}

//@ launch edge_threads_return_early<<<1, 32>>>(in=1:20, out=0:20, 20)
//@ gives out: 20
__global__ void edge_threads_return_early(const int* in, int* out, int n) {
    __shared__ int tile[32];
    if (threadIdx.x >= n) return;  //~ error[uninitialized] some threads leave before a barrier; then `tile[20]` is read before anything is written to it, and the value reaches the output `out[0]`
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    int sum = 0;
    for (int i = 0; i < 32; i++) sum += tile[i];
    out[threadIdx.x] = sum;
}

//@ launch decides_a_branch<<<1, 1>>>(flag=uninit:1, out=0:1)
__global__ void decides_a_branch(const int* flag, int* out) {
    int value = *flag;  //~ error[uninitialized] decides a branch
    if (value > 0) *out = 1;
}

// The fault is in one launch, and the output is written by the next, through a local array.
//@ launch copy<<<64, 64>>>(scratch=uninit:4096, middle=uninit:4096)
//@ then times_zero_and_itself<<<1, 32>>>(middle, out=0:32, 0)
//@ gives out: 0
__global__ void copy(const int* in, int* out) {
    int i = blockIdx.x * 64 + threadIdx.x;
    out[i] = in[i];  //~ error[uninitialized] `scratch[0]`
}
__global__ void times_zero_and_itself(const int* in, int* out, int zero) {
    int kept[2] = {in[threadIdx.x] * zero, in[threadIdx.x]};
    out[threadIdx.x] = kept[zero] + kept[zero + 1] - in[threadIdx.x];
}

//@ launch padded_scan<<<1, 8>>>(out=uninit:8, 5)
//@ gives out: 0 1 2 3 4
__global__ void padded_scan(int* out, int n) {
    __shared__ int tree[8];
    int t = threadIdx.x;
    if (t < n) tree[t] = 1;
    for (int step = 1; step < 8; step *= 2) {
        __syncthreads();
        if ((t + 1) % (2 * step) == 0) tree[t] += tree[t - step];
    }
    if (t == 7) tree[7] = 0;
    for (int step = 4; step > 0; step /= 2) {
        __syncthreads();
        if ((t + 1) % (2 * step) != 0) continue;
        int left = tree[t - step];
        tree[t - step] = tree[t];
        tree[t] += left;
    }
    __syncthreads();
    out[t] = tree[t];
}

//@ launch junk_is_not_chosen<<<1, 32>>>(junk=uninit:32, out=0:32, 0)
//@ gives out: 7 7
__global__ void junk_is_not_chosen(const int* junk, int* out, int wanted) {
    int value = junk[threadIdx.x];
    if ((wanted != 0) & (value > 0)) return;
    out[threadIdx.x] = (wanted ? value : 7) + wanted * value;
}

//@ launch junk_in_higher_lanes<<<1, 32>>>(junk=uninit:32, out=0:32)
//@ gives out: 1 2 3 4
__global__ void junk_in_higher_lanes(const int* junk, int* out) {
    int sum = threadIdx.x < 4 ? 1 : junk[threadIdx.x];
    for (int step = 1; step < 32; step *= 2) {
        int below = __shfl_up_sync(~0u, sum, step);
        if (threadIdx.x >= step) sum += below;
    }
    out[threadIdx.x] = sum;
}

//@ launch shuffle_from_a_returned_lane<<<1, 32>>>(out=0:1)
//@ gives out: 1
__global__ void shuffle_from_a_returned_lane(int* out) {
    if (threadIdx.x >= 16) return;
    int sum = 1 + __shfl_down_sync(~0u, 1, 16);  //~ warning[uninitialized] lane 16
    if (threadIdx.x == 0) *out = sum;
}

//@ launch struct_with_padding<<<1, 32>>>(out=0:32)
//@ gives out: 62 60
struct Padded {
    char small;
    double large;
};
__device__ __noinline__ int total(Padded padded) {
    return padded.small + padded.large;
}
__global__ void struct_with_padding(int* out) {
    __shared__ Padded all[32];
    all[threadIdx.x].small = all[threadIdx.x].large = threadIdx.x;
    __syncthreads();
    Padded copy = all[31 - threadIdx.x];
    out[threadIdx.x] = total(copy);
}

//@ launch local_array_never_cleared<<<1, 1>>>(out=0:1, 1)
//@ gives out: 1
__global__ void local_array_never_cleared(int* out, int i) {
    int sums[4];
    sums[i] += 1;  //~ error[uninitialized] `sums[1]` //~ error[uninitialized] each thread has its own `sums`
    *out = sums[i];
}

//@ launch sum_never_cleared<<<1, 1>>>(in=1:4, out=0:1, 4)
//@ gives out: 4
__global__ void sum_never_cleared(const int* in, int* out, int n) {
    int sum;
    for (int i = 0; i < n; i++) sum += in[i];  //~ error[uninitialized] `sum` has no value
    *out = sum;
}

//@ launch set_wherever_it_is_used<<<1, 32>>>(in=iota:20, out=0:20, 20)
//@ gives out: 0 1 2
__global__ void set_wherever_it_is_used(const int* in, int* out, int n) {
    int value, first;
    if (threadIdx.x < n) value = in[threadIdx.x];
    if (threadIdx.x == 0) first = in[0];
    first = __shfl_sync(~0u, first, 0);
    if (threadIdx.x < n) out[threadIdx.x] = value + first;
}

//@ launch divides_by_zero<<<1, 4>>>(in=iota:4, out=0:8, 0)
//@ gives out: 0 12 6 4 0 0 0 0
__global__ void divides_by_zero(const int* in, int* out, int zero) {
    int t = threadIdx.x, quotient = 12 / in[t];
    out[t] = in[t] ? quotient : 0;
    out[t + 4] = 7 / zero + 1;  //~ error[uninitialized] divided by zero, and the result reaches the output `out[4]`
}

//@ launch copies_padding<<<1, 2>>>(from=uninit:8, out=0:8)
//@ gives out: 0 0 1 -16843010 0 0 0
struct Hit {
    double depth;
    int id;
};
__global__ void copies_padding(Hit* from, Hit* out) {
    from[threadIdx.x].depth = 0;
    from[threadIdx.x].id = threadIdx.x;
    __syncthreads();
    Hit hit = from[1 - threadIdx.x];
    out[threadIdx.x] = hit;
}

//@ launch member_never_written<<<1, 1>>>(from=uninit:4, out=0:1)
//@ gives out: 0
__global__ void member_never_written(Hit* from, int* out) {
    from->depth = 0;
    Hit copy = *from;  //~ error[uninitialized] `from[2]`
    *out = copy.id == 12345;
}

//@ launch builds_words_by_fields<<<1, 2>>>(out=0:2)
//@ gives out: 8 7
struct Fields {
    unsigned low : 4, middle : 8, unused : 20;
};
__global__ void builds_words_by_fields(int* out) {
    __shared__ Fields fields[2];
    __shared__ unsigned words[2];
    int t = threadIdx.x;
    fields[t].low = 0;
    fields[t].middle = t;
    unsigned word = words[t] & ~0xffu;
    words[t] = word | 7;
    __syncthreads();
    out[t] = fields[1 - t].low + fields[1 - t].middle + (words[1 - t] & 0xff);
}
