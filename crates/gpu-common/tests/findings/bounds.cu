// Accesses outside their arrays, and misaligned ones, beside kernels that go right up to the edge.

//@ launch unguarded<<<4, 256>>>(a=iota:1000, out=uninit:1024)
//@ gives out: 0 1 2
__global__ void unguarded(const int* a, int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = a[i];  //~ error[out-of-bounds] `a[1000]` //~ error[out-of-bounds] thread (232,0,0) of block (3,0,0) //~ error[out-of-bounds] 23 more
}

//@ launch guarded<<<40, 256>>>(a=iota:10000, out=uninit:10000, 10000)
//@ gives out: 9999 9998
__global__ void guarded(const int* a, int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a[n - 1 - i];
}

//@ launch before_the_start<<<1, 32>>>(a=iota:32, out=0:32)
__global__ void before_the_start(const int* a, int* out) {
    int i = threadIdx.x;
    out[i] = a[i - 1];  //~ error[out-of-bounds] `a[-1]`, before the start
}

//@ launch unsigned_below_zero<<<1, 32>>>(a=iota:32, out=0:32)
__global__ void unsigned_below_zero(const int* a, int* out) {
    out[threadIdx.x] = a[threadIdx.x - 1];  //~ error[out-of-bounds] -1 has wrapped round
}

//@ launch one_byte_past<<<1, 1>>>(a=0:4)
__global__ void one_byte_past(char* a) {
    a[15] = 1;
    a[16] = 1;  //~ error[out-of-bounds] `a[4]`
}

//@ launch half_outside<<<1, 2>>>(a=0:6, out=0:8)
__global__ void half_outside(const int4* a, int4* out) {
    out[threadIdx.x] = a[threadIdx.x];  //~ error[out-of-bounds]
}

//@ launch index_overflows<<<1, 4>>>(a=0:8, 1073741824)
__global__ void index_overflows(int* a, int stride) {
    int i = threadIdx.x * stride;
    if (i < 8) a[i] = 1;  //~ error[out-of-bounds] `a[-2147483648]`
}

//@ launch into_the_next_shared_array<<<1, 32>>>(out=0:32)
__global__ void into_the_next_shared_array(int* out) {
    __shared__ int first[32], second[32];
    first[threadIdx.x] = second[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = first[threadIdx.x + 1];  //~ error[out-of-bounds] `first[32]`
}

//@ launch too_little_dynamic_memory<<<1, 64, 64>>>()
__global__ void too_little_dynamic_memory() {
    extern __shared__ int scratch[];
    scratch[threadIdx.x] = 0;  //~ error[out-of-bounds] 64 bytes of dynamic shared memory
}

//@ launch dynamic_memory_in_two_parts<<<1, 32, 256>>>(out=0:32)
//@ gives out: 62 60
__global__ void dynamic_memory_in_two_parts(int* out) {
    extern __shared__ int whole[];
    float* rest = (float*)(whole + 32);
    whole[threadIdx.x] = rest[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = whole[31 - threadIdx.x] + rest[31 - threadIdx.x];
}

//@ launch into_the_next_local_array<<<1, 1>>>(out=0:1, 4)
__global__ void into_the_next_local_array(int* out, int i) {
    int first[4] = {1, 2, 3, 4}, second[4] = {5, 6, 7, 8};
    *out = first[i];  //~ error[out-of-bounds] `first[4]`
    *out += second[i - 5];  //~ error[out-of-bounds] `second[-1]`
}

//@ launch back_from_the_end_of_a_local_array<<<1, 1>>>(out=0:1)
//@ gives out: 36
__device__ int sum_backwards(const int* begin, const int* end) {
    int sum = 0;
    while (end != begin) sum += *--end;
    return sum;
}
__global__ void back_from_the_end_of_a_local_array(int* out) {
    int first[4] = {1, 2, 3, 4}, second[4] = {5, 6, 7, 8};
    *out = sum_backwards(first, first + 4) + sum_backwards(second, &second[4]);
}

//@ launch past_a_constant_table<<<1, 4>>>(out=0:4)
__constant__ int table[3] = {1, 2, 3};
__global__ void past_a_constant_table(int* out) {
    out[threadIdx.x] = table[threadIdx.x];  //~ error[out-of-bounds] `table[3]`
}

//@ launch null_pointer<<<1, 1>>>()
__device__ int* never_set;
__global__ void null_pointer() {
    never_set[3] = 1;  //~ error[out-of-bounds] null
}

// The second load follows the zero that stood in for the first, and is no mistake of its own.
//@ launch through_a_bad_pointer_twice<<<1, 1>>>(out=0:1)
__device__ int** never_set_either;
__global__ void through_a_bad_pointer_twice(int* out) {
    int* row = never_set_either[2];  //~ error[out-of-bounds] null
    out[0] = row[1];
}

//@ launch inside_an_intrinsic<<<1, 8>>>(bins=0:7)
__global__ void inside_an_intrinsic(int* bins) {
    atomicAdd(&bins[threadIdx.x], 1);  //~ error[out-of-bounds] atomic update of `bins[7]`
}

//@ launch misaligned<<<1, 1>>>(a=0:8)
__global__ void misaligned(char* a) {
    *(int*)(a + 2) = 1;  //~ error[misaligned] byte 2
}

//@ launch misaligned_vector<<<1, 1>>>(a=0:8, out=0:4)
__global__ void misaligned_vector(const int* a, int4* out) {
    *out = *(const int4*)(a + 1);  //~ error[misaligned] 16-byte
}

//@ launch off_the_end_of_a_row<<<1, 32>>>(out=0:32)
__global__ void off_the_end_of_a_row(int* out) {
    __shared__ int tile[5][8];
    int x = threadIdx.x % 8, y = threadIdx.x / 8;
    for (int i = threadIdx.x; i < 40; i += 32) (&tile[0][0])[i] = i;
    __syncthreads();
    out[threadIdx.x] = tile[y][x + 1];  //~ warning[out-of-bounds] `tile[0][8]`, outside `tile[0]`, which has 8 elements; it lands on `tile[1][0]`
    out[threadIdx.x] += tile[y + 1][x - 1];  //~ warning[out-of-bounds] `tile[1][-1]`
    out[threadIdx.x] += *(tile[y] + (x + 1) - 1);
}

//@ launch off_the_end_of_a_member<<<1, 4>>>(out=0:4)
struct Node {
    int keys[4];
    short tag, children[4];
};
__global__ void off_the_end_of_a_member(int* out) {
    __shared__ Node nodes[4];
    int t = threadIdx.x;
    nodes[t].children[t] = 0;
    nodes[t].children[t - 1] = 1;  //~ warning[out-of-bounds] `nodes[0].children[-1]`
    nodes[t + 1].keys[2] = 1;  //~ error[out-of-bounds] `nodes[4].keys[2]`, past the end of `nodes`, which has 4 elements
}

//@ launch off_the_end_of_a_local_row<<<1, 1>>>(out=0:1, 1, 2)
__global__ void off_the_end_of_a_local_row(int* out, int y, int x) {
    int sums[3][2] = {};
    *out = sums[y][x];  //~ warning[out-of-bounds] `sums[1][2]`
}

//@ launch two_dynamic_arrays<<<1, 32, 128>>>(out=0:32)
__global__ void two_dynamic_arrays(int* out) {
    extern __shared__ int counts[];
    extern __shared__ int weights[];
    counts[threadIdx.x] = 1;
    weights[threadIdx.x] = 2;  //~ warning[race] are the same memory
    out[threadIdx.x] = counts[threadIdx.x];
}

//@ launch two_names_in_turn<<<1, 32, 128>>>(out=0:32)
//@ gives out: 3
__global__ void two_names_in_turn(int* out) {
    extern __shared__ int early[];
    extern __shared__ int late[];
    early[threadIdx.x] = 1;
    late[threadIdx.x] = early[threadIdx.x] + 2;
    out[threadIdx.x] = late[threadIdx.x];
}
