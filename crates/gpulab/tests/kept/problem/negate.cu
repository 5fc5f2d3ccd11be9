// negate: out[i] = -in[i]. One thread owns one element, in blocks of 256.
__global__ void negate(const int* in, int n, int* out) {
    // TASK: Find this thread's element, and negate it if it is one of the n.
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = -in[i];
    // END TASK
}
