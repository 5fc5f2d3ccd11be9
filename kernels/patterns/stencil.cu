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

    // TODO: Fill the window. Every thread brings one element, and a few bring the halos too.
    //       Then wait until the whole block has done so.

    // TODO: Add up this thread's seven elements of the window. Store the sum, unless the thread is
    //       a spare one.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void launch_stencil(const int* in, int* out, int n)
//
// Guide: docs/student/launches.md
