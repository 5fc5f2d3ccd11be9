// The part of the CUDA runtime and of the C library that a host function may use.
//
// A function that is only declared here is answered by `api.rs`, under the same name. The others
// are written in terms of those. NVRTC itself supplies the runtime's types and enums.
//
// A mistake ends the run there and then, so every call that returns at all returns cudaSuccess.

extern "C" {

// The compiler turns `kernel<<<grid, block, shared, stream>>>(arguments)` into a call of the first,
// stores of the arguments to the buffer that it returns, and a call of the second.
void* cudaGetParameterBufferV2(void* kernel, dim3 grid, dim3 block, unsigned shared);
cudaError_t cudaLaunchDeviceV2(void* buffer, cudaStream_t stream);

cudaError_t gpulab_malloc(void** pointer, size_t bytes);
cudaError_t gpulab_malloc_host(void** pointer, size_t bytes);
cudaError_t gpulab_free(const void* pointer);
cudaError_t gpulab_free_host(const void* pointer);
void* gpulab_symbol(const void* variable);

cudaError_t gpulab_copy(void* to, const void* from, size_t bytes, int kind, cudaStream_t, int async);
cudaError_t gpulab_fill(void* to, int byte, size_t bytes, cudaStream_t);
void* gpulab_memcpy(void* to, const void* from, size_t bytes);
void* gpulab_memset(void* to, int byte, size_t bytes);

cudaStream_t gpulab_new_stream();
cudaEvent_t gpulab_new_event();
cudaError_t gpulab_destroy_stream(cudaStream_t);
cudaError_t gpulab_destroy_event(cudaEvent_t);
cudaError_t gpulab_record(cudaEvent_t, cudaStream_t);
cudaError_t gpulab_wait(cudaEvent_t, cudaStream_t);
cudaError_t gpulab_synchronize();
float gpulab_elapsed(cudaEvent_t start, cudaEvent_t end);
double gpulab_seconds();

struct gpulab_device {
    size_t capability, multiprocessors, shared_bytes, sm_shared_bytes, sm_threads, memory_bytes, l2_bytes;
    char name[256];
};
void gpulab_describe(gpulab_device* device);

double gpulab_native_pow(double, double);
double gpulab_native_exp2(double);
double gpulab_native_log(double);
double gpulab_native_log2(double);
double gpulab_native_log10(double);

void gpulab_return(const void* value, size_t bytes);
void gpulab_exit(int status);

// Nothing answers these. They let a `main` compile.
int rand();
void srand(unsigned seed);
int atoi(const char* text);

}  // extern "C"

// Memory

template <class T>
cudaError_t cudaMalloc(T** pointer, size_t bytes) {
    return gpulab_malloc((void**)pointer, bytes);
}
template <class T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t) {
    return gpulab_malloc((void**)pointer, bytes);
}
template <class T>
cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned = 0) {
    return gpulab_malloc_host((void**)pointer, bytes);
}
template <class T>
cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned) {
    return gpulab_malloc_host((void**)pointer, bytes);
}
inline cudaError_t cudaFree(void* pointer) { return gpulab_free(pointer); }
inline cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return gpulab_free(pointer); }
inline cudaError_t cudaFreeHost(void* pointer) { return gpulab_free_host(pointer); }

inline cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return gpulab_copy(to, from, bytes, kind, 0, false);
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t stream = 0) {
    return gpulab_copy(to, from, bytes, kind, stream, true);
}
inline cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
    return gpulab_fill(to, byte, bytes, 0);
}
inline cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream = 0) {
    return gpulab_fill(to, byte, bytes, stream);
}

// __device__ and __constant__ variables

template <class T>
cudaError_t cudaGetSymbolAddress(void** pointer, const T& variable) {
    *pointer = gpulab_symbol((const void*)&variable);
    return cudaSuccess;
}
template <class T>
cudaError_t cudaMemcpyToSymbol(const T& variable, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    return cudaMemcpy((char*)gpulab_symbol((const void*)&variable) + offset, from, bytes, kind);
}
template <class T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& variable, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    return cudaMemcpy(to, (char*)gpulab_symbol((const void*)&variable) + offset, bytes, kind);
}
template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T& variable, const void* from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = 0) {
    char* to = (char*)gpulab_symbol((const void*)&variable) + offset;
    return cudaMemcpyAsync(to, from, bytes, kind, stream);
}
template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& variable, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = 0) {
    char* from = (char*)gpulab_symbol((const void*)&variable) + offset;
    return cudaMemcpyAsync(to, from, bytes, kind, stream);
}

// Streams and events. Waiting for any one of them waits for the whole device.

inline cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    *stream = gpulab_new_stream();
    return cudaSuccess;
}
inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned = 0) {
    *event = gpulab_new_event();
    return cudaSuccess;
}
inline cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
    *ms = gpulab_elapsed(start, end);
    return cudaSuccess;
}
inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
    return cudaStreamCreate(stream);
}
inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
    return cudaEventCreate(event);
}
inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0) {
    return gpulab_record(event, stream);
}
inline cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned = 0) {
    return gpulab_wait(event, stream);
}
inline cudaError_t cudaStreamDestroy(cudaStream_t stream) { return gpulab_destroy_stream(stream); }
inline cudaError_t cudaEventDestroy(cudaEvent_t event) { return gpulab_destroy_event(event); }
inline cudaError_t cudaDeviceSynchronize() { return gpulab_synchronize(); }
inline cudaError_t cudaThreadSynchronize() { return gpulab_synchronize(); }
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return gpulab_synchronize(); }
inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return gpulab_synchronize(); }

// Errors

inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline cudaError_t cudaPeekAtLastError() { return cudaSuccess; }
inline const char* cudaGetErrorString(cudaError_t error) {
    return error == cudaSuccess ? "no error" : "unknown error";
}
inline const char* cudaGetErrorName(cudaError_t error) {
    return error == cudaSuccess ? "cudaSuccess" : "cudaErrorUnknown";
}

// The device. There is one, and it is number 0.

inline cudaError_t cudaDeviceReset() { return cudaDeviceSynchronize(); }
inline cudaError_t cudaSetDevice(int) { return cudaSuccess; }
inline cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
inline cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }

// A launch is given as much dynamic shared memory as it asks for, so there is nothing to set.
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel*, cudaFuncAttribute, int) {
    return cudaSuccess;
}

inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp* p, int) {
    gpulab_device device;
    gpulab_describe(&device);
    gpulab_memset(p, 0, sizeof *p);
    gpulab_memcpy(p->name, device.name, sizeof device.name);
    p->major = device.capability / 10;
    p->minor = device.capability % 10;
    p->multiProcessorCount = device.multiprocessors;
    p->totalGlobalMem = device.memory_bytes;
    p->totalConstMem = 64 << 10;
    p->l2CacheSize = device.l2_bytes;
    p->sharedMemPerBlock = 48 << 10;
    p->sharedMemPerBlockOptin = device.shared_bytes;
    p->sharedMemPerMultiprocessor = device.sm_shared_bytes;
    p->regsPerBlock = p->regsPerMultiprocessor = 64 << 10;
    p->warpSize = 32;
    p->maxThreadsPerBlock = p->maxThreadsDim[0] = p->maxThreadsDim[1] = 1024;
    p->maxThreadsDim[2] = 64;
    p->maxGridSize[0] = INT_MAX;
    p->maxGridSize[1] = p->maxGridSize[2] = 65535;
    p->maxThreadsPerMultiProcessor = device.sm_threads;
    return cudaSuccess;
}

inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, device);
    switch (attribute) {
        case cudaDevAttrComputeCapabilityMajor: *value = p.major; break;
        case cudaDevAttrComputeCapabilityMinor: *value = p.minor; break;
        case cudaDevAttrMultiProcessorCount: *value = p.multiProcessorCount; break;
        case cudaDevAttrL2CacheSize: *value = p.l2CacheSize; break;
        case cudaDevAttrMaxSharedMemoryPerBlock: *value = p.sharedMemPerBlock; break;
        case cudaDevAttrMaxSharedMemoryPerBlockOptin: *value = p.sharedMemPerBlockOptin; break;
        case cudaDevAttrWarpSize: *value = p.warpSize; break;
        case cudaDevAttrMaxThreadsPerBlock: *value = p.maxThreadsPerBlock; break;
        case cudaDevAttrMaxThreadsPerMultiProcessor: *value = p.maxThreadsPerMultiProcessor; break;
        case cudaDevAttrMaxGridDimX: *value = p.maxGridSize[0]; break;
        default: assert(!"this attribute is offered: see docs/student/launches.md");
    }
    return cudaSuccess;
}

// <stdio.h>, <stdlib.h>, <string.h>

#define RAND_MAX INT_MAX
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define stdout 1
#define stderr 2
#define fprintf(stream, ...) printf(__VA_ARGS__)

inline int puts(const char* text) { return printf("%s\n", text); }
inline int fflush(int) { return 0; }
inline void exit(int status) { gpulab_exit(status); }
inline void abort() { gpulab_exit(EXIT_FAILURE); }
inline void* calloc(size_t count, size_t size) {
    return gpulab_memset(malloc(count * size), 0, count * size);
}

namespace std {
using ::puts, ::fflush, ::exit, ::abort, ::calloc, ::rand, ::srand, ::atoi;
using ::gpulab_memcpy, ::gpulab_memset;
}  // namespace std

// The timer that course code gets from "CycleTimer.h". Reading it waits for the device.
struct CycleTimer {
    static double currentSeconds() { return gpulab_seconds(); }
};

// To the compiler, all of a file is device code.
#undef __host__
#define __host__

// This is the compilation that the interpreter runs. None of its kernels is used.
#ifdef GPULAB_HOST_PASS

// The compiler's own memcpy and memset go a byte at a time, which would use up the budget.
#define memcpy gpulab_memcpy
#define memset gpulab_memset

// A card's pow(2, 11) is just under 2048. Host code counts on powers and logarithms being exact.
#define GPULAB_NATIVE(name, native)                    \
    template <class... T>                              \
    auto gpulab_##name(T... x)->decltype(name(x...)) { \
        return gpulab_native_##native(x...);           \
    }                                                  \
    namespace std {                                    \
    using ::gpulab_##name;                             \
    }
GPULAB_NATIVE(pow, pow)
GPULAB_NATIVE(powf, pow)
GPULAB_NATIVE(exp2, exp2)
GPULAB_NATIVE(exp2f, exp2)
GPULAB_NATIVE(log, log)
GPULAB_NATIVE(logf, log)
GPULAB_NATIVE(log2, log2)
GPULAB_NATIVE(log2f, log2)
GPULAB_NATIVE(log10, log10)
#define pow(...) gpulab_pow(__VA_ARGS__)
#define powf(...) gpulab_powf(__VA_ARGS__)
#define exp2(...) gpulab_exp2(__VA_ARGS__)
#define exp2f(...) gpulab_exp2f(__VA_ARGS__)
#define log(...) gpulab_log(__VA_ARGS__)
#define logf(...) gpulab_logf(__VA_ARGS__)
#define log2(...) gpulab_log2(__VA_ARGS__)
#define log2f(...) gpulab_log2f(__VA_ARGS__)
#define log10(...) gpulab_log10(__VA_ARGS__)

#endif  // GPULAB_HOST_PASS

// What marks the function through which the interpreter enters.
#ifndef GPULAB_ENTRY
#define GPULAB_ENTRY __global__
#endif

// A file may keep the `main` that tests it under nvcc. Nothing here calls it.
#define main(...) gpulab_main(__VA_ARGS__)
