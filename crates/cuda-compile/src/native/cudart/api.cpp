// The CUDA runtime API for a native process: all that the interpreter has, and a little more.
//
// It is compiled a second time for programs with per-thread default streams. NVIDIA's header then
// renames each function that takes a stream, and the linker drops the second copy of the others.
#include "link.h"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
constexpr bool has_per_thread_streams = true;
#else
constexpr bool has_per_thread_streams = false;
#endif

#define GPULAB_CALL(name, ...) \
    constexpr gpulab::Remote<void(__VA_ARGS__)> gpulab_##name { #name, has_per_thread_streams }
#define GPULAB_API extern "C" __attribute__((weak))
#define GPULAB_OR(value)
#define gpulab_memcpy memcpy
#define gpulab_memset memset

// Each builds on those above it.
#include "api/calls.h"
#include "api/errors.h"
#include "api/memory.h"
#include "api/streams.h"
#include "api/device.h"
#include "api/attributes.h"
#include "api/volumes.h"
#include "api/textures.h"

GPULAB_API cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared, cudaStream_t stream) {
    return gpulab_launch(kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared,
                         arguments, stream, false);
}

// The attributes that are not named here are hints.
GPULAB_API cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* how, const void* kernel,
                                           void** arguments) {
    auto launch = cudaLaunchKernel;
    for (const cudaLaunchAttribute* it = how->attrs; it < how->attrs + how->numAttrs; it++) {
        const auto& cluster = it->val.clusterDim;
        if (it->id == cudaLaunchAttributeClusterDimension && cluster.x * cluster.y * cluster.z > 1) {
            return gpulab_not_offered("a launch in clusters");
        }
        if (it->id == cudaLaunchAttributeCooperative && it->val.cooperative) {
            launch = cudaLaunchCooperativeKernel;
        }
    }
    return launch(kernel, how->gridDim, how->blockDim, arguments, how->dynamicSmemBytes, how->stream);
}

GPULAB_API cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
    return *kernel = (cudaKernel_t)stub, cudaSuccess;
}
GPULAB_API cudaError_t cudaRuntimeGetVersion(int* version) {
    return *version = CUDART_VERSION, cudaSuccess;
}
GPULAB_API cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }
GPULAB_API cudaError_t cudaInitDevice(int device, unsigned, unsigned) { return cudaSetDevice(device); }
GPULAB_API cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return *flags = cudaDeviceMapHost, cudaSuccess;
}
GPULAB_API cudaError_t cudaStreamGetDevice(cudaStream_t, int* device) { return cudaGetDevice(device); }

// Shared memory's banks are four bytes wide on every card since Maxwell, whatever was asked for.
GPULAB_API cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
    return *config = cudaSharedMemBankSizeFourByte, cudaSuccess;
}

// A program that is written for any number of cards may copy from the only one to itself.
GPULAB_API cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                                      size_t bytes) {
    GPULAB_TRY(gpulab_use_device(to_device | from_device));
    return cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
}
GPULAB_API cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from,
                                           int from_device, size_t bytes, cudaStream_t stream) {
    GPULAB_TRY(gpulab_use_device(to_device | from_device));
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

// Graphs are not offered, so nothing is ever being captured.
GPULAB_API cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) {
    return *status = cudaStreamCaptureStatusNone, cudaSuccess;
}

// The simulator's stack and printf buffer are of fixed sizes, which the docs give. Its heap can grow.
inline size_t gpulab_heap_bytes = 32 << 20;

GPULAB_API cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t bytes) {
    size_t present;
    GPULAB_TRY(cudaDeviceGetLimit(&present, limit));
    if (limit != cudaLimitMallocHeapSize || bytes <= present) return cudaSuccess;
    if (!gpulab::call("reserve_heap", {bytes})) return cudaErrorInvalidValue;
    return gpulab_heap_bytes = bytes, cudaSuccess;
}
GPULAB_API cudaError_t cudaDeviceGetLimit(size_t* bytes, cudaLimit limit) {
    switch (limit) {
        case cudaLimitStackSize: return *bytes = 512 << 10, cudaSuccess;
        case cudaLimitPrintfFifoSize: return *bytes = 1 << 20, cudaSuccess;
        case cudaLimitMallocHeapSize: return *bytes = gpulab_heap_bytes, cudaSuccess;
        default: return gpulab_not_offered("this cudaLimit");
    }
}

// There is one pool, and it keeps nothing back, so its release threshold makes no difference.
GPULAB_API cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    return *pool = (cudaMemPool_t)1, gpulab_use_device(device);
}
GPULAB_API cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
    return cudaDeviceGetDefaultMemPool(pool, device);
}
GPULAB_API cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr attribute, void*) {
    if (attribute == cudaMemPoolAttrReleaseThreshold) return cudaSuccess;
    return gpulab_not_offered("this attribute of a memory pool");
}
