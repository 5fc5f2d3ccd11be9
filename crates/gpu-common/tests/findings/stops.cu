// Kernels that never end, take too long or fail an assertion, beside ones that only seem to.

//@ launch loop_that_never_advances<<<100, 64>>>(out=0:1)
__global__ void loop_that_never_advances(int* out) {
    for (int step = 0; step < 64; step *= 2) {}  //~ error[hang] same state
}

//@ launch barrier_loop_that_never_advances<<<1, 64>>>()
__global__ void barrier_loop_that_never_advances() {
    for (unsigned half = 32; half >= 0; half /= 2) __syncthreads();  //~ error[hang]
}

//@ launch flag_that_nobody_sets<<<4, 64>>>(flag=0:1)
__global__ void flag_that_nobody_sets(volatile int* flag) {
    while (threadIdx.x == 0 && !*flag) {}  //~ error[hang] wait here
    __syncthreads();
}

//@ launch lock_never_released<<<1, 32>>>(mutex=0:1)
__global__ void lock_never_released(int* mutex) {
    while (atomicCAS(mutex, 0, 1) != 0) {}  //~ error[hang] 30 more
}

//@ launch more_blocks_than_fit<<<300, 1024>>>(arrived=0:1)
__global__ void more_blocks_than_fit(int* arrived) {
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < gridDim.x) {}  //~ error[hang] the other 36 cannot start
    }
    __syncthreads();
}

//@ launch wait_for_another_lane<<<1, 32>>>(flag=0:1, out=0:32)
//@ gives out: 1 1
__global__ void wait_for_another_lane(volatile int* flag, int* out) {
    if (threadIdx.x < 31)
        while (!*flag) {}
    else
        *flag = 1;
    out[threadIdx.x] = 1;
}

//@ launch long_but_finite<<<1, 1>>>(out=0:1, 100000)
//@ gives out: 50000
__global__ void long_but_finite(int* out, int n) {
    for (int i = 0; i < n; i++) *out += i % 2;
}

//@ launch far_too_long<<<1, 1>>>(out=0:1)
__global__ void far_too_long(volatile int* out) {
    for (long long i = 0; i >= 0; i++) *out = i;  //~ error[timeout]
}

//@ launch failed_assertion<<<100, 64>>>(in=iota:6400)
__global__ void failed_assertion(const int* in) {
    int value = in[blockIdx.x * 64 + threadIdx.x];
    assert(value >= 0);
    assert(value % 3000 != 2999);  //~ error[assert] thread (55,0,0) of block (46,0,0)
}

//@ launch trap<<<1, 1>>>()
__global__ void trap() {
    __trap();  //~ error[assert] trap
}

//@ launch endless_recursion<<<1, 1>>>(out=0:1)
__device__ __noinline__ int deeper(volatile int* out) {
    return *out + deeper(out) * 3;  //~ error[out-of-bounds] the stack overflows
}
__global__ void endless_recursion(int* out) {
    *out = deeper(out);
}

//@ launch every_thread_does_it_all<<<400, 64>>>(out=0:25600, 25600)
__global__ void every_thread_does_it_all(int* out, int n) {
    for (int i = 0; i < n; i++) out[i] = i;  //~ error[timeout] every thread does the whole job
}
