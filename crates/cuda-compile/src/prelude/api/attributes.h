// What a program can ask about a kernel or a pointer, and the hints that it can give.

GPULAB_API cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
    gpulab_kernel it;
    GPULAB_TRY(gpulab_kernel_info(&it, kernel));
    gpulab_memset(attributes, 0, sizeof *attributes);
    attributes->sharedSizeBytes = it.shared_bytes;
    attributes->maxDynamicSharedSizeBytes = it.max_dynamic_shared_bytes;
    attributes->maxThreadsPerBlock = it.max_threads;
    attributes->numRegs = it.registers;
    attributes->ptxVersion = attributes->binaryVersion = it.capability;
    attributes->preferredShmemCarveout = -1;
    return cudaSuccess;
}

GPULAB_API cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes,
                                                const void* pointer) {
    int type;
    GPULAB_TRY(gpulab_pointer_type(&type, pointer));
    gpulab_memset(attributes, 0, sizeof *attributes);
    attributes->type = (cudaMemoryType)type;
    if (type == cudaMemoryTypeUnregistered) attributes->device = -2;
    if (type != cudaMemoryTypeUnregistered) attributes->devicePointer = (void*)pointer;
    if (type != cudaMemoryTypeDevice) attributes->hostPointer = (void*)pointer;
    return cudaSuccess;
}

// Managed memory is always where it is needed, so advice on it is checked and goes no further.
GPULAB_API cudaError_t cudaMemPrefetchAsync(const void* managed, size_t bytes, cudaMemLocation,
                                            unsigned, cudaStream_t stream GPULAB_OR(0)) {
    return gpulab_advise(managed, bytes, stream);
}
GPULAB_API cudaError_t cudaMemAdvise(const void* managed, size_t bytes, cudaMemoryAdvise,
                                     cudaMemLocation) {
    return gpulab_advise(managed, bytes, 0);
}

// A card is free to ignore these too.
GPULAB_API cudaError_t cudaFuncSetCacheConfig(const void*, cudaFuncCache) { return cudaSuccess; }
GPULAB_API cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return cudaSuccess; }
GPULAB_API cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSuccess; }
GPULAB_API cudaError_t cudaFuncSetSharedMemConfig(const void*, cudaSharedMemConfig) {
    return cudaSuccess;
}
