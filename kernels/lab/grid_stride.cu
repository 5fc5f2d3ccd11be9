// data[i] *= factor with a grid of any size, for the lesson `grid-stride`.
// A thread owns its own element, and every element a whole number of grids further on.
//
// Handout: docs/student/course/lab.md

__global__ void scale(float* data, float factor, int n) {
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) data[i] *= factor;
}

// For the table and the picture: the same loop, noting which thread takes each element.
__global__ void record_owners(unsigned* owners, int n) {
    int stride = gridDim.x * blockDim.x;
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = thread; i < n; i += stride) owners[i] = thread;
}
