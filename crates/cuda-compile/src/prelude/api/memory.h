// Allocating, copying and filling.

GPULAB_API cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    return gpulab_allocate(pointer, bytes, gpulab_on_device);
}
GPULAB_API cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t) {
    return gpulab_allocate(pointer, bytes, gpulab_on_device);
}
GPULAB_API cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t rows) {
    *pitch = (width + 511) / 512 * 512;
    return gpulab_allocate(pointer, *pitch * rows, gpulab_on_device);
}
GPULAB_API cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned GPULAB_OR(1)) {
    return gpulab_allocate(pointer, bytes, gpulab_managed);
}
GPULAB_API cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
    return gpulab_allocate(pointer, bytes, gpulab_pinned);
}
GPULAB_API cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned) {
    return gpulab_allocate(pointer, bytes, gpulab_pinned);
}
GPULAB_API cudaError_t cudaFree(void* pointer) { return gpulab_free(pointer, gpulab_on_device); }
GPULAB_API cudaError_t cudaFreeHost(void* pointer) { return gpulab_free(pointer, gpulab_pinned); }
GPULAB_API cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return gpulab_free_async(pointer, stream);
}
GPULAB_API cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    return gpulab_memory_info(free, total);
}

// Host memory that kernels can reach

GPULAB_API cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned) {
    return gpulab_register(pointer, bytes);
}
GPULAB_API cudaError_t cudaHostUnregister(void* pointer) { return gpulab_unregister(pointer); }
GPULAB_API cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned) {
    return gpulab_device_pointer(on_device, on_host);
}
GPULAB_API cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* managed,
                                                size_t bytes GPULAB_OR(0), unsigned GPULAB_OR(4)) {
    return gpulab_advise(managed, bytes, stream);
}

// Copies and fills

GPULAB_API cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return gpulab_copy(to, bytes, from, bytes, bytes, 1, kind, 0, false);
}
GPULAB_API cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes,
                                       cudaMemcpyKind kind, cudaStream_t stream GPULAB_OR(0)) {
    return gpulab_copy(to, bytes, from, bytes, bytes, 1, kind, stream, true);
}
GPULAB_API cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                    size_t width, size_t rows, cudaMemcpyKind kind) {
    return gpulab_copy(to, to_pitch, from, from_pitch, width, rows, kind, 0, false);
}
GPULAB_API cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from,
                                         size_t from_pitch, size_t width, size_t rows,
                                         cudaMemcpyKind kind, cudaStream_t stream GPULAB_OR(0)) {
    return gpulab_copy(to, to_pitch, from, from_pitch, width, rows, kind, stream, true);
}
GPULAB_API cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
    return gpulab_fill(to, bytes, byte, bytes, 1, 0, false);
}
GPULAB_API cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes,
                                       cudaStream_t stream GPULAB_OR(0)) {
    return gpulab_fill(to, bytes, byte, bytes, 1, stream, true);
}
GPULAB_API cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t rows) {
    return gpulab_fill(to, pitch, byte, width, rows, 0, false);
}
GPULAB_API cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width,
                                         size_t rows, cudaStream_t stream GPULAB_OR(0)) {
    return gpulab_fill(to, pitch, byte, width, rows, stream, true);
}

// __device__ and __constant__ variables

GPULAB_API cudaError_t cudaGetSymbolAddress(void** address, const void* variable) {
    size_t bytes;
    return gpulab_symbol(address, &bytes, variable);
}
GPULAB_API cudaError_t cudaGetSymbolSize(size_t* bytes, const void* variable) {
    void* address;
    return gpulab_symbol(&address, bytes, variable);
}
GPULAB_API cudaError_t cudaMemcpyToSymbol(const void* variable, const void* from, size_t bytes,
                                          size_t offset, cudaMemcpyKind kind) {
    void* to;
    GPULAB_TRY(cudaGetSymbolAddress(&to, variable));
    return cudaMemcpy((char*)to + offset, from, bytes, kind);
}
GPULAB_API cudaError_t cudaMemcpyFromSymbol(void* to, const void* variable, size_t bytes,
                                            size_t offset, cudaMemcpyKind kind) {
    void* from;
    GPULAB_TRY(cudaGetSymbolAddress(&from, variable));
    return cudaMemcpy(to, (char*)from + offset, bytes, kind);
}
GPULAB_API cudaError_t cudaMemcpyToSymbolAsync(const void* variable, const void* from, size_t bytes,
                                               size_t offset, cudaMemcpyKind kind,
                                               cudaStream_t stream) {
    void* to;
    GPULAB_TRY(cudaGetSymbolAddress(&to, variable));
    return cudaMemcpyAsync((char*)to + offset, from, bytes, kind, stream);
}
GPULAB_API cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* variable, size_t bytes,
                                                 size_t offset, cudaMemcpyKind kind,
                                                 cudaStream_t stream) {
    void* from;
    GPULAB_TRY(cudaGetSymbolAddress(&from, variable));
    return cudaMemcpyAsync(to, (char*)from + offset, bytes, kind, stream);
}
