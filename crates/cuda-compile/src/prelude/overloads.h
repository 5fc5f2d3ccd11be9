// The C++ forms of the runtime's calls, which a native process gets from NVIDIA's cuda_runtime.h.

template <class T>
cudaError_t cudaMalloc(T** pointer, size_t bytes) {
    return gpulab_allocate((void**)pointer, bytes, gpulab_on_device);
}
template <class T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
    return cudaMallocAsync((void**)pointer, bytes, stream);
}
template <class T>
cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t rows) {
    return cudaMallocPitch((void**)pointer, pitch, width, rows);
}
template <class T>
cudaError_t cudaMallocManaged(T** pointer, size_t bytes, unsigned flags = 1) {
    return cudaMallocManaged((void**)pointer, bytes, flags);
}
template <class T>
cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned flags = 0) {
    return cudaHostAlloc((void**)pointer, bytes, flags);
}
template <class T>
cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned flags) {
    return cudaHostAlloc((void**)pointer, bytes, flags);
}
template <class T>
cudaError_t cudaHostGetDevicePointer(T** on_device, void* on_host, unsigned flags) {
    return cudaHostGetDevicePointer((void**)on_device, on_host, flags);
}
inline cudaError_t cudaMemPrefetchAsync(const void* managed, size_t bytes, int, cudaStream_t stream = 0) {
    return gpulab_advise(managed, bytes, stream);
}

// A variable is named by itself, and known by its address.

template <class T>
cudaError_t cudaGetSymbolAddress(void** address, const T& variable) {
    return cudaGetSymbolAddress(address, (const void*)&variable);
}
template <class T>
cudaError_t cudaGetSymbolSize(size_t* bytes, const T& variable) {
    return cudaGetSymbolSize(bytes, (const void*)&variable);
}
template <class T>
cudaError_t cudaMemcpyToSymbol(const T& variable, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    return cudaMemcpyToSymbol((const void*)&variable, from, bytes, offset, kind);
}
template <class T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& variable, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    return cudaMemcpyFromSymbol(to, (const void*)&variable, bytes, offset, kind);
}
template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T& variable, const void* from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = 0) {
    return cudaMemcpyToSymbolAsync((const void*)&variable, from, bytes, offset, kind, stream);
}
template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& variable, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = 0) {
    return cudaMemcpyFromSymbolAsync(to, (const void*)&variable, bytes, offset, kind, stream);
}

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
    return cudaEventCreateWithFlags(event, flags);
}
inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

// So is a kernel.

template <class Kernel>
cudaError_t cudaLaunchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared = 0, cudaStream_t stream = 0) {
    return cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared, stream);
}
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel* kernel, int threads,
                                                          size_t shared) {
    return gpulab_occupancy(blocks, (const void*)kernel, threads, shared);
}

// The largest block that fills an SM as well as any, and how many of them fill the card.
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* grid, int* block, Kernel* kernel,
                                               size_t shared = 0, int limit = 0) {
    gpulab_kernel it;
    int multiprocessors, most_resident = 0;
    gpulab_kernel_info(&it, (const void*)kernel);
    gpulab_attribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    *grid = *block = 0;
    int threads = limit && limit < it.max_threads ? limit : it.max_threads;
    for (int blocks; threads > 0; threads = (threads - 1) / 32 * 32) {
        gpulab_occupancy(&blocks, (const void*)kernel, threads, shared);
        if (blocks * threads <= most_resident) continue;
        most_resident = blocks * threads;
        *grid = blocks * multiprocessors;
        *block = threads;
    }
    return cudaSuccess;
}

#ifndef GPULAB_FEW_TYPES

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) {
    return cudaFuncGetAttributes(attributes, (const void*)kernel);
}
template <class Kernel>
cudaError_t cudaFuncSetCacheConfig(Kernel*, cudaFuncCache) {
    return cudaSuccess;
}

inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
    return {width, height, depth};
}
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void* data, size_t pitch, size_t width, size_t height) {
    return {data, pitch, width, height};
}

// The format of a texture whose elements are numbers, or vectors of them such as `uchar4`.
template <class T>
constexpr auto gpulab_channel(T vector, int) -> decltype(vector.x);
template <class T>
constexpr T gpulab_channel(T number, long);

template <class T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
    using Channel = decltype(gpulab_channel(T(), 0));
    int bits = 8 * sizeof(Channel), count = sizeof(T) / sizeof(Channel);
    cudaChannelFormatKind kind = Channel(1) / 2 > 0 ? cudaChannelFormatKindFloat
                                 : Channel(-1) < 1  ? cudaChannelFormatKindSigned
                                                    : cudaChannelFormatKindUnsigned;
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}

#endif  // GPULAB_FEW_TYPES
