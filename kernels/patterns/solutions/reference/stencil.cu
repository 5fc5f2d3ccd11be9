// Stencil: out[i] is the sum of the seven elements from in[i - 3] to in[i + 3]. Elements that lie
// outside the array count as 0.
//
// One thread owns one element of `out`. Blocks hold BLOCK threads, and there are just enough of
// them. A block first copies all that it needs into shared memory: its own BLOCK elements, and a
// halo of RADIUS more on each side.
//
// Handout: docs/student/course/stencil.md

constexpr int BLOCK = 256;
constexpr int RADIUS = 3;

// in[i], or 0 if there is no such element.
__device__ int element_or_zero(const int* in, int i, int n) { return i >= 0 && i < n ? in[i] : 0; }

__global__ void stencil(const int* in, int* out, int n) {
    __shared__ int window[RADIUS + BLOCK + RADIUS];

    // TASK: Fill the window. Every thread brings one element, and a few bring the halos too.
    //       Then wait until the whole block has done so.
    int i = blockIdx.x * BLOCK + threadIdx.x;
    int own = RADIUS + threadIdx.x;
    window[own] = element_or_zero(in, i, n);
    if (threadIdx.x < RADIUS) {
        window[own - RADIUS] = element_or_zero(in, i - RADIUS, n);
        window[own + BLOCK] = element_or_zero(in, i + BLOCK, n);
    }
    __syncthreads();  // the window is full
    // END TASK

    // TASK: Add up this thread's seven elements of the window. Store the sum, unless the thread is
    //       a spare one.
    int sum = 0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++) sum += window[own + offset];
    if (i < n) out[i] = sum;
    // END TASK
}
