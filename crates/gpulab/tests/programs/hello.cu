// A kernel's printf comes out when the host waits, between the host's own lines.
#include <cstdio>

__global__ void greet() { printf("thread %d\n", threadIdx.x); }

int main() {
    puts("before");
    greet<<<1, 3>>>();
    puts("launched");
    cudaDeviceSynchronize();
    puts("after");
}
