// Multiplies each element of a by its weight, in place, for the lessons `block-size` and `bounds`.
// One thread owns one element.
//
// Handout: docs/student/course/lab.md

__global__ void weigh(int n, float* a, const float* weights) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] *= weights[i];
}

// Wrong on purpose, unless the blocks happen to cover n exactly.
__global__ void weigh_unguarded(int n, float* a, const float* weights) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] *= weights[i];
}
