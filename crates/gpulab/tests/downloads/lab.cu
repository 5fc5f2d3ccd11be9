// c[i] = a[i] + b[i], for the lessons `block-size` and `bounds`. One thread owns one element.
//
// Handout: docs/course/lab.md

__global__ void vector_add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

// Wrong on purpose, unless the blocks happen to cover n exactly.
__global__ void vector_add_unguarded(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i] = a[i] + b[i];
}
