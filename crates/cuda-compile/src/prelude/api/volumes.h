// Memory in three dimensions: a stack of pitched slices.

GPULAB_API cudaError_t cudaMalloc3D(cudaPitchedPtr* volume, cudaExtent extent) {
    volume->xsize = extent.width;
    volume->ysize = extent.height;
    return cudaMallocPitch(&volume->ptr, &volume->pitch, extent.width, extent.height * extent.depth);
}

inline char* gpulab_slice(const cudaPitchedPtr& volume, const cudaPos& corner, size_t z) {
    return (char*)volume.ptr + ((corner.z + z) * volume.ysize + corner.y) * volume.pitch + corner.x;
}

static inline cudaError_t gpulab_copy_volume(const cudaMemcpy3DParms& p, cudaStream_t stream,
                                             bool is_async) {
    if (p.srcArray || p.dstArray) return gpulab_not_offered("cudaMemcpy3D with a cudaArray");
    for (size_t z = 0; z < p.extent.depth; z++) {
        GPULAB_TRY(gpulab_copy(gpulab_slice(p.dstPtr, p.dstPos, z), p.dstPtr.pitch,
                               gpulab_slice(p.srcPtr, p.srcPos, z), p.srcPtr.pitch, p.extent.width,
                               p.extent.height, p.kind, stream, is_async));
    }
    return cudaSuccess;
}
GPULAB_API cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
    return gpulab_copy_volume(*copy, 0, false);
}
GPULAB_API cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy,
                                         cudaStream_t stream GPULAB_OR(0)) {
    return gpulab_copy_volume(*copy, stream, true);
}

GPULAB_API cudaError_t cudaMemset3DAsync(cudaPitchedPtr volume, int byte, cudaExtent extent,
                                         cudaStream_t stream GPULAB_OR(0)) {
    for (size_t z = 0; z < extent.depth; z++) {
        GPULAB_TRY(cudaMemset2DAsync(gpulab_slice(volume, {0, 0, 0}, z), volume.pitch, byte,
                                     extent.width, extent.height, stream));
    }
    return cudaSuccess;
}
GPULAB_API cudaError_t cudaMemset3D(cudaPitchedPtr volume, int byte, cudaExtent extent) {
    return cudaMemset3DAsync(volume, byte, extent, 0);
}
