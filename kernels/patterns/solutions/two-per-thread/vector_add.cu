// Vector add, two elements a thread.
//
// A block of 256 threads owns 512 neighbouring elements, and thread t the t-th of each half, so the
// threads of a warp still touch neighbours. In the reference a thread asks for 8 bytes and then
// waits; here it asks for 16 before it waits, and half as many blocks have to be started.

constexpr int BLOCK = 256;

__global__ void vector_add(const float* a, const float* b, float* c, int n) {
    int first = 2 * blockIdx.x * blockDim.x + threadIdx.x;
    int second = first + blockDim.x;
    if (second < n) {
        // Both sums come before either store, which lets all four loads be under way together.
        float first_sum = a[first] + b[first];
        float second_sum = a[second] + b[second];
        c[first] = first_sum;
        c[second] = second_sum;
    } else if (first < n) {
        c[first] = a[first] + b[first];
    }
}

void launch_vector_add(const float* a, const float* b, float* c, int n) {
    if (n == 0) return;
    int blocks = (n + 2 * BLOCK - 1) / (2 * BLOCK);
    vector_add<<<blocks, BLOCK>>>(a, b, c, n);
}
