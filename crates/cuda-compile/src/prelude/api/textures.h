// Texture objects in one and two dimensions, and the arrays that they read.

// A card keeps an array in a layout of its own. Here it is pitched memory.
struct cudaArray {
    char* data;
    cudaChannelFormatDesc format;
    size_t width, height, pitch;

    size_t row_bytes() const { return width * (format.x + format.y + format.z + format.w) / 8; }
    char* at(size_t x_bytes, size_t y) const { return data + y * pitch + x_bytes; }
};

GPULAB_API cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                       cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

GPULAB_API cudaError_t cudaMallocArray(cudaArray** made, const cudaChannelFormatDesc* format,
                                       size_t width, size_t height GPULAB_OR(0),
                                       unsigned GPULAB_OR(0)) {
    cudaArray it = {nullptr, *format, width, height, 0};
    GPULAB_TRY(cudaMallocPitch((void**)&it.data, &it.pitch, it.row_bytes(), height ? height : 1));
    *made = new cudaArray(it);
    return cudaSuccess;
}
GPULAB_API cudaError_t cudaFreeArray(cudaArray* array) {
    cudaError_t error = array ? cudaFree(array->data) : cudaSuccess;
    delete array;
    return error;
}
GPULAB_API cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, const cudaArray* array) {
    return *format = array->format, cudaSuccess;
}

GPULAB_API cudaError_t cudaMemcpy2DToArray(cudaArray* to, size_t x, size_t y, const void* from,
                                           size_t pitch, size_t width, size_t rows,
                                           cudaMemcpyKind kind) {
    return cudaMemcpy2D(to->at(x, y), to->pitch, from, pitch, width, rows, kind);
}
GPULAB_API cudaError_t cudaMemcpy2DToArrayAsync(cudaArray* to, size_t x, size_t y, const void* from,
                                                size_t pitch, size_t width, size_t rows,
                                                cudaMemcpyKind kind,
                                                cudaStream_t stream GPULAB_OR(0)) {
    return cudaMemcpy2DAsync(to->at(x, y), to->pitch, from, pitch, width, rows, kind, stream);
}
GPULAB_API cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, const cudaArray* from, size_t x,
                                             size_t y, size_t width, size_t rows,
                                             cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, pitch, from->at(x, y), from->pitch, width, rows, kind);
}
// The bytes run on from one row to the next.
GPULAB_API cudaError_t cudaMemcpyToArray(cudaArray* to, size_t x, size_t y, const void* from,
                                         size_t bytes, cudaMemcpyKind kind) {
    for (size_t done = 0, width; done < bytes; done += width, x = 0, y++) {
        width = to->row_bytes() - x < bytes - done ? to->row_bytes() - x : bytes - done;
        GPULAB_TRY(cudaMemcpy(to->at(x, y), (const char*)from + done, width, kind));
    }
    return cudaSuccess;
}

GPULAB_API cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture,
                                               const cudaResourceDesc* resource,
                                               const cudaTextureDesc* how,
                                               const cudaResourceViewDesc* view) {
    if (view) return gpulab_not_offered("a texture's resource view");
    const auto& res = resource->res;
    cudaArray it;
    switch (resource->resType) {
        case cudaResourceTypeArray: it = *res.array.array; break;
        case cudaResourceTypePitch2D:
            it = {(char*)res.pitch2D.devPtr, res.pitch2D.desc, res.pitch2D.width,
                  res.pitch2D.height, res.pitch2D.pitchInBytes};
            break;
        case cudaResourceTypeLinear:
            it = {(char*)res.linear.devPtr, res.linear.desc, 1, 0, res.linear.sizeInBytes};
            it.width = it.row_bytes() ? it.pitch / it.row_bytes() : 0;
            break;
        default: return gpulab_not_offered("a mipmapped texture");
    }
    const float* border = how->borderColor;
    gpulab_texture made = {it.data,
                           it.width,
                           it.height,
                           it.pitch,
                           resource->resType == cudaResourceTypeLinear,
                           1 + !!it.format.y + !!it.format.z + !!it.format.w,
                           it.format.x,
                           it.format.f,
                           {how->addressMode[0], how->addressMode[1]},
                           how->filterMode == cudaFilterModeLinear,
                           how->normalizedCoords,
                           how->readMode == cudaReadModeNormalizedFloat,
                           {border[0], border[1], border[2], border[3]},
                           0};
    return gpulab_new_texture(texture, &made);
}
GPULAB_API cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    return gpulab_destroy_texture(texture);
}
