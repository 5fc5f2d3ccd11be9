// The device and its kernels. There is one device, and it is number 0.

GPULAB_API cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
GPULAB_API cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
GPULAB_API cudaError_t cudaSetDevice(int device) { return gpulab_use_device(device); }
GPULAB_API cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) {
    return cudaGetDevice(device);
}
GPULAB_API cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    *can = 0;
    return gpulab_use_device(device | peer);
}
GPULAB_API cudaError_t cudaDeviceReset() { return gpulab_reset(); }
GPULAB_API cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    return gpulab_attribute(value, attribute, device);
}

GPULAB_API cudaError_t cudaGetDeviceProperties(cudaDeviceProp* p, int device) {
    gpulab_card card;
    GPULAB_TRY(gpulab_describe(&card, device));
    gpulab_memset(p, 0, sizeof *p);
    gpulab_memcpy(p->name, card.name, sizeof card.name);
    p->totalGlobalMem = card.memory_bytes;
    for (int axis = 0; axis < 3; axis++) {
        p->maxThreadsDim[axis] = card.attributes[cudaDevAttrMaxBlockDimX + axis];
        p->maxGridSize[axis] = card.attributes[cudaDevAttrMaxGridDimX + axis];
    }
    p->major = card.attributes[cudaDevAttrComputeCapabilityMajor];
    p->minor = card.attributes[cudaDevAttrComputeCapabilityMinor];
    p->multiProcessorCount = card.attributes[cudaDevAttrMultiProcessorCount];
    p->warpSize = card.attributes[cudaDevAttrWarpSize];
    p->totalConstMem = card.attributes[cudaDevAttrTotalConstantMemory];
    p->l2CacheSize = card.attributes[cudaDevAttrL2CacheSize];
    p->memoryBusWidth = card.attributes[cudaDevAttrGlobalMemoryBusWidth];
    p->sharedMemPerBlock = card.attributes[cudaDevAttrMaxSharedMemoryPerBlock];
    p->sharedMemPerBlockOptin = card.attributes[cudaDevAttrMaxSharedMemoryPerBlockOptin];
    p->sharedMemPerMultiprocessor = card.attributes[cudaDevAttrMaxSharedMemoryPerMultiprocessor];
    p->regsPerBlock = card.attributes[cudaDevAttrMaxRegistersPerBlock];
    p->regsPerMultiprocessor = card.attributes[cudaDevAttrMaxRegistersPerMultiprocessor];
    p->maxThreadsPerBlock = card.attributes[cudaDevAttrMaxThreadsPerBlock];
    p->maxThreadsPerMultiProcessor = card.attributes[cudaDevAttrMaxThreadsPerMultiProcessor];
    p->maxBlocksPerMultiProcessor = card.attributes[cudaDevAttrMaxBlocksPerMultiprocessor];
#ifndef GPULAB_FEW_TYPES
    p->reservedSharedMemPerBlock = card.attributes[cudaDevAttrReservedSharedMemoryPerBlock];
    p->memPitch = card.attributes[cudaDevAttrMaxPitch];
    p->textureAlignment = card.attributes[cudaDevAttrTextureAlignment];
    p->texturePitchAlignment = card.attributes[cudaDevAttrTexturePitchAlignment];
    p->maxTexture1D = card.attributes[cudaDevAttrMaxTexture1DWidth];
    p->maxTexture2D[0] = card.attributes[cudaDevAttrMaxTexture2DWidth];
    p->maxTexture2D[1] = card.attributes[cudaDevAttrMaxTexture2DHeight];
    p->asyncEngineCount = card.attributes[cudaDevAttrAsyncEngineCount];
    p->concurrentKernels = card.attributes[cudaDevAttrConcurrentKernels];
    p->streamPrioritiesSupported = card.attributes[cudaDevAttrStreamPrioritiesSupported];
    p->cooperativeLaunch = card.attributes[cudaDevAttrCooperativeLaunch];
    p->computePreemptionSupported = card.attributes[cudaDevAttrComputePreemptionSupported];
    p->globalL1CacheSupported = card.attributes[cudaDevAttrGlobalL1CacheSupported];
    p->localL1CacheSupported = card.attributes[cudaDevAttrLocalL1CacheSupported];
    p->unifiedAddressing = card.attributes[cudaDevAttrUnifiedAddressing];
    p->canMapHostMemory = card.attributes[cudaDevAttrCanMapHostMemory];
    p->hostRegisterSupported = card.attributes[cudaDevAttrHostRegisterSupported];
    p->managedMemory = card.attributes[cudaDevAttrManagedMemory];
    p->concurrentManagedAccess = card.attributes[cudaDevAttrConcurrentManagedAccess];
    p->memoryPoolsSupported = card.attributes[cudaDevAttrMemoryPoolsSupported];
#endif
    return cudaSuccess;
}

GPULAB_API cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block,
                                                   void** arguments, size_t shared,
                                                   cudaStream_t stream) {
    return gpulab_launch(kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared,
                         arguments, stream, true);
}

// The other attributes are hints.
GPULAB_API cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute,
                                            int value) {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    return gpulab_allow_shared(kernel, value);
}
GPULAB_API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                                     const void* kernel,
                                                                     int threads, size_t shared) {
    return gpulab_occupancy(blocks, kernel, threads, shared);
}
GPULAB_API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* kernel, int threads, size_t shared, unsigned) {
    return gpulab_occupancy(blocks, kernel, threads, shared);
}

// These steer a profiler or the host's waiting, and so have nothing to do here.
GPULAB_API cudaError_t cudaProfilerStart() { return cudaSuccess; }
GPULAB_API cudaError_t cudaProfilerStop() { return cudaSuccess; }
GPULAB_API cudaError_t cudaSetDeviceFlags(unsigned) { return cudaSuccess; }
