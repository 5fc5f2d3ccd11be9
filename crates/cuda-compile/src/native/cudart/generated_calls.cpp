// The functions that nvcc's generated code calls: to describe a file's kernels and variables before
// `main`, and to launch with <<< >>>.
#include <vector>

#include "link.h"

using gpulab::call;
using gpulab::call_when_linked;

namespace {

struct Configuration {
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
    void* frames[std::size(gpulab::Request{}.frames)];
};

// Working out a launch's arguments may take a launch of its own, so they nest.
thread_local std::vector<Configuration> pushed;
thread_local Configuration popped;

// The launch is blamed on the line that has the angle brackets, and not on the kernel's stub.
cudaError_t launch_popped(const void* kernel, void** arguments, bool has_per_thread_streams) {
    const auto& [grid, block, shared, stream, frames] = popped;
    return cudaError_t(call("launch",
                            {uint64_t(kernel), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                             shared, uint64_t(arguments), uint64_t(stream), false},
                            has_per_thread_streams, frames));
}

}  // namespace

extern "C" {

// A file's handle is the address of its device code.
void** __cudaRegisterFatBinary(void* code) {
    call_when_linked("add_code", {uint64_t(code), false});
    return (void**)code;
}
void gpulab_register_linked(void (*describe)(void**), void* code, void*, void (*)(void*)) {
    call_when_linked("add_code", {uint64_t(code), true});
    describe((void**)code);
}
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}

void __cudaRegisterFunction(void** code, const char* stub, char*, const char* symbol, int, uint3*,
                            uint3*, dim3*, dim3*, int*) {
    call_when_linked("add_symbol", {uint64_t(code), uint64_t(stub), uint64_t(symbol), 0});
}
void __cudaRegisterVar(void** code, char* shadow, char*, const char* symbol, int, size_t bytes, int,
                       int) {
    call_when_linked("add_symbol", {uint64_t(code), uint64_t(shadow), uint64_t(symbol), bytes});
}
void __cudaRegisterManagedVar(void** code, void** pointer, char*, const char* symbol, int, size_t,
                              int, int) {
    call_when_linked("add_managed", {uint64_t(code), uint64_t(pointer), uint64_t(symbol)});
}
// The host is about to use one of the file's __managed__ variables.
char __cudaInitModule(void**) { return call("place_managed", {}) == cudaSuccess; }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
    pushed.push_back({grid, block, shared, stream, {}});
    gpulab::find_frames(pushed.back().frames);
    return cudaSuccess;
}
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void* stream) {
    if (pushed.empty()) return cudaErrorMissingConfiguration;
    popped = pushed.back();
    pushed.pop_back();
    *grid = popped.grid, *block = popped.block, *shared = popped.shared;
    *(cudaStream_t*)stream = popped.stream;
    return cudaSuccess;
}

// A kernel's handle is the address of its stub.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
    return *kernel = (cudaKernel_t)stub, cudaSuccess;
}
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3, dim3, void** arguments, size_t,
                               cudaStream_t) {
    return launch_popped(kernel, arguments, false);
}
cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t kernel, dim3, dim3, void** arguments, size_t,
                                    cudaStream_t) {
    return launch_popped(kernel, arguments, true);
}

// What every function that is not offered calls.
int gpulab_refuse(const char* name) { return call("not_offered", {uint64_t(name)}); }

}  // extern "C"
