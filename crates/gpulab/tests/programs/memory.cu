// Every kind of memory: managed, mapped, registered, pitched, 3-D, and variables.
#include <vector>

#include "check.h"

struct Node { int value; Node* next; };

__managed__ int total = 5;
__constant__ int amounts[2];
__device__ int calls;

__global__ void add(int* data) {
    data[threadIdx.x] += amounts[1];
    if (threadIdx.x == 0) calls++;
}
__global__ void walk(const Node* node) { for (; node; node = node->next) total += node->value; }
__global__ void number(cudaPitchedPtr volume) {
    char* row = (char*)volume.ptr + (blockIdx.x * volume.ysize + threadIdx.y) * volume.pitch;
    ((int*)row)[threadIdx.x] += 100 * blockIdx.x + 10 * threadIdx.y + threadIdx.x;
}

static void show(const char* what, const int* data, int n) {
    cudaPointerAttributes attributes;
    CHECK(cudaPointerGetAttributes(&attributes, data));
    printf("%s, of type %d:", what, attributes.type);
    for (int i = 0; i < n; i++) printf(" %d", data[i]);
    puts("");
}

int main() {
    int seven = 7, *managed, *pinned, *mapped;
    CHECK(cudaMemcpyToSymbol(amounts, &seven, sizeof seven, sizeof(int)));

    CHECK(cudaMallocManaged(&managed, 4 * sizeof(int)));
    CHECK(cudaHostAlloc(&pinned, 4 * sizeof(int), cudaHostAllocMapped));
    std::vector<int> own(4);
    CHECK(cudaHostRegister(own.data(), 4 * sizeof(int), cudaHostRegisterMapped));
    for (int i = 0; i < 4; i++) managed[i] = pinned[i] = own[i] = i;
    CHECK(cudaMemPrefetchAsync(managed, 4 * sizeof(int), {cudaMemLocationTypeDevice, 0}, 0));
    add<<<1, 4>>>(managed);
    add<<<1, 4>>>(pinned);
    add<<<1, 4>>>(own.data());
    CHECK(cudaHostGetDevicePointer(&mapped, own.data() + 2, 0));
    add<<<1, 2>>>(mapped);
    CHECK(cudaDeviceSynchronize());
    show("managed", managed, 4);
    show("pinned", pinned, 4);
    show("registered", own.data(), 4);
    CHECK(cudaHostUnregister(own.data()));
    CHECK(cudaMemcpyFromSymbol(&seven, calls, sizeof seven));
    show("calls", &seven, 1);

    Node* nodes[2];
    for (auto& node : nodes) CHECK(cudaMallocManaged(&node, sizeof(Node)));
    *nodes[0] = {10, nodes[1]};
    *nodes[1] = {20, nullptr};
    total += 1;
    walk<<<1, 1>>>(nodes[0]);
    CHECK(cudaDeviceSynchronize());
    printf("total %d\n", total);

    int box[2][3][2];
    cudaExtent extent = make_cudaExtent(sizeof box[0][0], 3, 2);
    cudaMemcpy3DParms copy = {};
    CHECK(cudaMalloc3D(&copy.srcPtr, extent));
    CHECK(cudaMemset3D(copy.srcPtr, 0, extent));
    number<<<2, dim3(2, 3)>>>(copy.srcPtr);
    copy.dstPtr = make_cudaPitchedPtr(box, extent.width, extent.width, 3);
    copy.extent = extent;
    copy.kind = cudaMemcpyDeviceToHost;
    CHECK(cudaMemcpy3D(&copy));
    printf("pitch %zu\n", copy.srcPtr.pitch);
    show("volume", &box[0][0][0], 12);
    CHECK(cudaMemcpy2D(pinned, sizeof(int), copy.srcPtr.ptr, copy.srcPtr.pitch, sizeof(int), 4, cudaMemcpyDefault));
    show("column", pinned, 4);

    for (void* array : {(void*)managed, (void*)nodes[0], (void*)nodes[1], copy.srcPtr.ptr}) CHECK(cudaFree(array));
    CHECK(cudaFreeHost(pinned));
}
