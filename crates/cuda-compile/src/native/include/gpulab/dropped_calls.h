/* The runtime calls that CUDA 13 dropped or changed, in terms of those that it kept.
   cuda_runtime_api.h ends by including this, in C and in C++. */
#ifndef GPULAB_DROPPED_CALLS_H
#define GPULAB_DROPPED_CALLS_H

#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#define cudaThreadGetCacheConfig cudaDeviceGetCacheConfig

/* Our copy of driver_types.h gives cudaDeviceProp these members again. */
static __inline__ cudaError_t gpulab_device_properties(struct cudaDeviceProp* it, int device) {
    cudaError_t error = cudaGetDeviceProperties(it, device);
#define GPULAB_FILL(member, attribute) \
    if (error == cudaSuccess) error = cudaDeviceGetAttribute(&it->member, attribute, device)
    GPULAB_FILL(clockRate, cudaDevAttrClockRate);
    GPULAB_FILL(memoryClockRate, cudaDevAttrMemoryClockRate);
    GPULAB_FILL(deviceOverlap, cudaDevAttrGpuOverlap);
    GPULAB_FILL(computeMode, cudaDevAttrComputeMode);
    GPULAB_FILL(kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout);
    GPULAB_FILL(maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth);
    GPULAB_FILL(singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio);
#undef GPULAB_FILL
    if (error == cudaSuccess) it->cooperativeMultiDeviceLaunch = 0;
    return error;
}
#define cudaGetDeviceProperties gpulab_device_properties

/* The place that a device's number used to stand for. */
static __inline__ struct cudaMemLocation gpulab_location(int device) {
    struct cudaMemLocation location;
    location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = device == cudaCpuDeviceId ? 0 : device;
    return location;
}

#ifdef __cplusplus
extern "C++" {

static inline cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, int device,
                                               cudaStream_t stream = 0) {
    return cudaMemPrefetchAsync(memory, bytes, gpulab_location(device), 0, stream);
}

static inline cudaError_t cudaMemAdvise(const void* memory, size_t bytes, cudaMemoryAdvise advice,
                                        int device) {
    return cudaMemAdvise(memory, bytes, advice, gpulab_location(device));
}
}
#endif

#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaMemAdvise_v2 cudaMemAdvise

#endif
